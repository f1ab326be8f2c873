#include <csignal>
#include <stdexcept>
#include <thread>

#include <fmt/format.h>
#include <gmock/gmock.h>
#include <re2/re2.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/actors/outbound/fetching.hpp"
#include "tests/support/files.hpp"

// FTP against pyftpdlib, and SFTP and TLS against rclone: servers that run as any user and leave nothing
// behind.

namespace vitrine::outbound {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

constexpr auto served_feed = "id,title\r\n1,Mug\n";

/// Serves the folder `files`, which holds feed.csv, with a program that logs the loopback port it was given.
class RealServer : public testing::Test {
 protected:
  RealServer() {
    std::filesystem::create_directory(folder / "files");
    test::write_file(folder / "files/feed.csv", served_feed);
    test::write_file(folder / "log", "");
  }

  ~RealServer() override {
    if (process_ > 0 && ::kill(process_, SIGKILL) == 0)
      ::waitpid(process_, nullptr, 0);
  }

  void start(std::string_view preparation, std::string_view server) {
    const auto script = fmt::format("cd '{}' && exec >>log 2>&1 && export HOME=$PWD && {} && exec {}",
                                    folder.path().string(), preparation, server);
    process_ = ::fork();
    if (process_ == 0)
      ::_exit(::execl("/bin/sh", "sh", "-c", script.c_str(), nullptr));
    while (!RE2::PartialMatch(test::read_file(folder / "log"), R"(127\.0\.0\.1:([1-9]\d*)\D)", &port_)) {
      if (::waitpid(process_, nullptr, WNOHANG) != 0) {
        process_ = 0;
        throw std::runtime_error("the server did not start: " + test::read_file(folder / "log"));
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }

  std::string url(std::string_view scheme, std::string_view file = "feed.csv") const {
    return fmt::format("{}://127.0.0.1:{}/{}", scheme, port_, file);
  }

  test::temp_folder folder;

 private:
  pid_t process_ = 0;
  int port_ = 0;
};

/// What FTP and SFTP have in common.
class FileTransfer : public RealServer, public testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "ftp") {
      start("true", "/usr/bin/python3 -m pyftpdlib -i 127.0.0.1 -p 0 -d files -u shop -P 'p@ss secret'");
    } else {
      start("ssh-keygen -q -t ed25519 -N '' -f key && ssh-keygen -l -f key >fingerprint",
            "rclone serve sftp files --addr 127.0.0.1:0 --key key --dir-cache-time 0 --user shop --pass "
            "'p@ss secret'");
      RE2::PartialMatch(test::read_file(folder / "fingerprint"), R"((SHA256:\S+))", &login.host_key);
    }
    login.url = url(GetParam());
  }

  request login{.username = "shop", .password = "p@ss secret"};
};

INSTANTIATE_TEST_SUITE_P(, FileTransfer, testing::Values("ftp", "sftp"),
                         [](const auto& run) { return run.param; });

TEST_P(FileTransfer, FetchesAFileAgainOnlyOnceItChanges) {
  const auto first = fetch_once(login);
  ASSERT_TRUE(first.outcome) << first.failure();
  EXPECT_EQ(first.body, served_feed);

  login.known = first.version;
  const auto second = fetch_once(login);
  EXPECT_TRUE(second.outcome && second.not_modified);
  EXPECT_EQ(second.body, "");

  const std::string larger(config::mib, 'x');
  test::write_file(folder / "files/feed.csv", larger);
  EXPECT_TRUE(fetch_once(login).body == larger);
}

TEST_P(FileTransfer, AWrongPasswordFailsEvenAfterARightOne) {
  const auto caller = test::must(make_client(allowing_localhost()));
  EXPECT_TRUE(pending_fetch(*caller, login).wait().outcome);
  login.password = "wrong secret";
  const auto got = pending_fetch(*caller, login).wait();
  EXPECT_EQ(got.code(), errc::forbidden);
  EXPECT_THAT(got.failure(), AllOf(HasSubstr("`password`"), Not(HasSubstr("secret"))));
}

TEST_P(FileTransfer, TheGuardTheSizeCapAndAMissingFileEachSayWhy) {
  EXPECT_THAT(fetch_once(login, {}).failure(), HasSubstr("--allow-outbound"));
  login.max_bytes = 4;
  EXPECT_EQ(fetch_once(login).code(), errc::too_large);
  login.url = url(GetParam(), "secret.csv");
  const auto missing = fetch_once(login);
  EXPECT_EQ(missing.code(), errc::not_found);
  EXPECT_THAT(missing.failure(), Not(HasSubstr("secret")));
}

class Sftp : public FileTransfer {};

INSTANTIATE_TEST_SUITE_P(, Sftp, testing::Values("sftp"), [](const auto& run) { return run.param; });

TEST_P(Sftp, AnUnknownOrChangedHostKeyIsRefusedAndShown) {
  const auto real_key = login.host_key;
  for (const auto& key : {std::string(), "SHA256:" + std::string(43, 'A')}) {
    login.host_key = key;
    const auto got = fetch_once(login);
    EXPECT_EQ(got.code(), errc::forbidden);
    EXPECT_THAT(got.failure(), AllOf(HasSubstr(real_key), HasSubstr("`host_key`")));
  }
}

TEST_F(RealServer, HttpsNeedsACertificateFromATrustedAuthority) {
  start(
      "openssl req -x509 -newkey ed25519 -noenc -subj /CN=test -addext subjectAltName=IP:127.0.0.1 "
      "-keyout key.pem -out cert.pem",
      "rclone serve webdav files --addr 127.0.0.1:0 --cert cert.pem --key key.pem");
  EXPECT_THAT(fetch_once({.url = url("https")}).failure(), HasSubstr("outbound.ca_file"));
  EXPECT_EQ(fetch_once({.url = url("https")}, {.allow = {"127.0.0.1"}, .ca_file = folder / "cert.pem"}).body,
            served_feed);
}

}  // namespace
}  // namespace vitrine::outbound
