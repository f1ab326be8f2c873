#include <cstdlib>
#include <deque>

#include <gmock/gmock.h>
#include <zlib.h>

#include "tests/actors/outbound/fetching.hpp"
#include "tests/support/file_server/file_server.hpp"

namespace vitrine::outbound {
namespace {

using namespace std::chrono_literals;
using test::file_server;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

const file_server::reply never_ending{.body = "never whole", .cut_after = 5, .hang = true};

file_server::reply redirect(const std::string& target) {
  return {.status = 302, .headers = {{"Location", target}}, .body = "moved"};
}

file_server::reply deflated(const std::string& text) {
  auto size = compressBound(text.size());
  std::string packed(size, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &size, reinterpret_cast<const Bytef*>(text.data()),
           text.size());
  return {.headers = {{"Content-Encoding", "deflate"}}, .body = packed.substr(0, size)};
}

class Http : public testing::Test {
 protected:
  fetched fetch_reply(file_server::reply given, request what = {}) {
    server.serve("/feed", std::move(given));
    what.url = server.url("/feed");
    return fetch_once(std::move(what));
  }

  file_server server;
};

TEST_F(Http, StreamsTheWholeBody) {
  const std::string body(3 * config::mib, 'x');
  const auto got = fetch_reply({.headers = {{"Content-Type", "text/csv"}}, .body = body});
  ASSERT_TRUE(got.outcome) << got.failure();
  EXPECT_TRUE(got.body == body);
  EXPECT_EQ(got.http_status, 200);
  EXPECT_EQ(got.content_type, "text/csv");
}

TEST_F(Http, EncodesWhatAPersonTypesAndLeavesTheRestAlone) {
  fetch_once({.url = server.url("/my feed%2Fé.csv?sig=a%2Bb=&c=d/e")});
  EXPECT_THAT(server.requests().at(0).target, testing::StrCaseEq("/my%20feed%2F%C3%A9.csv?sig=a%2Bb=&c=d/e"));
}

TEST_F(Http, SendsMethodHeadersAndBody) {
  const std::string body("{\0}", 3);
  EXPECT_TRUE(fetch_reply({.status = 204}, {.method = "POST", .headers = {{"Webhook-Id", "7"}}, .body = body})
                  .outcome);
  const auto seen = server.requests().at(0);
  EXPECT_EQ(seen.method, "POST");
  EXPECT_EQ(seen.header("webhook-id"), "7");
  EXPECT_EQ(seen.body, body);
}

TEST_F(Http, LineBreaksCannotAddHeaders) {
  EXPECT_EQ(fetch_reply({}, {.headers = {{"A", "b\r\nC: d"}}}).code(), errc::invalid);
  EXPECT_EQ(fetch_reply({}, {.method = "GET / HTTP/1.1\r\n"}).code(), errc::invalid);
  EXPECT_EQ(fetch_reply({}, {.password = "a\nb"}).code(), errc::invalid);
  EXPECT_EQ(server.connections(), 0);
}

TEST_F(Http, AnUnchangedFileIsNotSentAgain) {
  server.serve_file("/feed", "one");
  const auto first = fetch_once({.url = server.url("/feed")});
  const auto second = fetch_once({.url = server.url("/feed"), .known = first.version});
  EXPECT_TRUE(second.outcome && second.not_modified);
  EXPECT_EQ(second.version, first.version);
  server.serve_file("/feed", "two");
  EXPECT_EQ(fetch_once({.url = server.url("/feed"), .known = first.version}).body, "two");
}

TEST_F(Http, LastModifiedGoesBackAsItCame) {
  const std::string date = "Wed, 02 Jan 2030 03:04:05 GMT";
  const auto first = fetch_reply({.headers = {{"Last-Modified", date}}});
  EXPECT_TRUE(fetch_reply({.status = 304}, {.known = first.version}).not_modified);
  EXPECT_EQ(server.requests().at(1).header("if-modified-since"), date);
}

TEST_F(Http, OnlyPassingFailuresAreWorthARetry) {
  const std::map<int, errc> codes = {
      {206, errc::invalid},     {304, errc::invalid},     {400, errc::invalid},
      {401, errc::forbidden},   {404, errc::not_found},   {408, errc::unavailable},
      {429, errc::unavailable}, {500, errc::unavailable}, {503, errc::unavailable}};
  for (const auto& [http_status, code] : codes) {
    const auto got = fetch_reply({.status = http_status, .body = "an error page"});
    EXPECT_EQ(got.code(), code) << http_status;
    EXPECT_EQ(got.http_status, http_status);
    EXPECT_EQ(got.body, "");
  }
}

TEST_F(Http, RetryAfterComesWithTheFailure) {
  EXPECT_EQ(fetch_reply({.status = 429, .headers = {{"Retry-After", "120"}}, .body = "later"}).retry_after,
            120s);
}

TEST_F(Http, ACutBodyFails) {
  for (const auto chunked : {false, true}) {
    const auto got = fetch_reply({.body = "id,title\n1,Mug\n", .chunked = chunked, .cut_after = 9});
    EXPECT_EQ(got.code(), errc::unavailable);
    EXPECT_THAT(got.failure(), HasSubstr("cut short"));
  }
}

TEST_F(Http, SizeIsCappedWhetherOrNotItIsAnnounced) {
  for (const auto chunked : {false, true}) {
    EXPECT_TRUE(fetch_reply({.body = "12345", .chunked = chunked}, {.max_bytes = 5}).outcome);
    const auto got = fetch_reply({.body = "123456", .chunked = chunked}, {.max_bytes = 5});
    EXPECT_EQ(got.code(), errc::too_large);
    EXPECT_EQ(got.body, "");
  }
}

TEST_F(Http, ContentEncodingIsUndoneUnderTheSizeCap) {
  EXPECT_EQ(fetch_reply(deflated("id,title")).body, "id,title");
  const auto got = fetch_reply(deflated(std::string(4 * config::mib, 'x')), {.max_bytes = 100'000});
  EXPECT_EQ(got.code(), errc::too_large);
  EXPECT_LE(got.body.size(), 100'000);
}

TEST_F(Http, AServerThatNeverFinishesTimesOut) {
  const auto got = fetch_reply(never_ending, {.timeout = 100ms});
  EXPECT_EQ(got.code(), errc::unavailable);
  EXPECT_THAT(got.failure(), HasSubstr("too long"));
}

TEST_F(Http, TheSinksErrorBecomesTheOutcome) {
  server.serve_file("/feed", "bytes");
  std::promise<answer> done;
  const auto caller = test::must(make_client(allowing_localhost()));
  caller->fetch(
      {.url = server.url("/feed")},
      [](std::string_view) -> status { return fail(errc::disk_full, "No room"); },
      [&](answer given) { done.set_value(std::move(given)); });
  EXPECT_EQ(test::failure(done.get_future().get().outcome), "No room.");
}

TEST_F(Http, ErrorsShowNoPathQueryOrPassword) {
  server.serve("/secret", {.status = 500});
  const auto url = "http://secret:secret@127.0.0.1:" + std::to_string(server.port()) + "/secret?key=secret";
  for (const auto& settings : {allowing_localhost(), config::outbound_settings{}})
    EXPECT_THAT(fetch_once({.url = url}, settings).failure(),
                AllOf(HasSubstr("http://127.0.0.1"), Not(HasSubstr("secret"))));
  EXPECT_EQ(server.requests().at(0).header("authorization"), "Basic c2VjcmV0OnNlY3JldA==");
}

TEST_F(Http, LoopbackIsRefusedUnderAnySpellingUnlessAllowed) {
  for (const std::string host : {"127.0.0.1", "localhost", "2130706433", "0x7f.1", "[::ffff:127.0.0.1]"}) {
    const auto got =
        fetch_once({.url = "http://" + host + ":" + std::to_string(server.port()) + "/feed"}, {});
    EXPECT_EQ(got.code(), errc::forbidden) << host;
    EXPECT_THAT(got.failure(), HasSubstr("--allow-outbound")) << host;
  }
  EXPECT_EQ(server.connections(), 0);
}

TEST_F(Http, ARedirectIsGuardedToo) {
  const file_server inner("127.0.0.2");
  EXPECT_THAT(fetch_reply(redirect(inner.url("/"))).failure(), HasSubstr("--allow-outbound 127.0.0.2/32"));
  EXPECT_EQ(inner.connections(), 0);
}

TEST_F(Http, SecretsFollowARedirectOnlyWithinTheOrigin) {
  file_server other;
  other.serve_file("/file", "bytes");
  server.serve("/moved", redirect(other.url("/file")));
  const auto got =
      fetch_reply(redirect("moved"), {.headers = {{"X-Key", "k"}}, .username = "u", .password = "p"});
  EXPECT_EQ(got.body, "bytes");
  EXPECT_EQ(server.requests().at(1).header("authorization"), "Basic dTpw");
  EXPECT_EQ(server.requests().at(1).header("x-key"), "k");
  EXPECT_EQ(other.requests().at(0).header("authorization"), "");
  EXPECT_EQ(other.requests().at(0).header("x-key"), "");
}

TEST_F(Http, ACookieLastsForOneTransfer) {
  server.serve("/feed", {.status = 302, .headers = {{"Location", "/file"}, {"Set-Cookie", "ticket=1"}}});
  const auto caller = test::must(make_client(allowing_localhost()));
  pending_fetch(*caller, {.url = server.url("/feed")}).wait();
  pending_fetch(*caller, {.url = server.url("/file")}).wait();
  EXPECT_EQ(server.requests().at(1).header("cookie"), "ticket=1");
  EXPECT_EQ(server.requests().at(2).header("cookie"), "");
}

TEST_F(Http, ARedirectLoopEnds) {
  EXPECT_THAT(fetch_reply(redirect("/feed")).failure(), HasSubstr("more than 5 redirects"));
  EXPECT_EQ(server.requests().size(), 6);
}

TEST_F(Http, APostIsNotRedirected) {
  EXPECT_EQ(fetch_reply(redirect("/other"), {.method = "POST"}).code(), errc::invalid);
  EXPECT_EQ(server.requests().size(), 1);
}

// NOLINTBEGIN(concurrency-mt-unsafe): no other thread reads the environment meanwhile.
TEST_F(Http, AProxyInTheEnvironmentIsIgnored) {
  const file_server proxy;
  ::setenv("http_proxy", proxy.url("").c_str(), 1);
  ::setenv("no_proxy", "none.example", 1);
  EXPECT_EQ(fetch_reply({.body = "direct"}).body, "direct");
  ::unsetenv("http_proxy");
  EXPECT_EQ(proxy.connections(), 0);
}
// NOLINTEND(concurrency-mt-unsafe)

TEST_F(Http, TransfersPastTheLimitWaitAndPastTheQueueAreRefused) {
  server.serve("/slow", never_ending);
  server.serve_file("/feed", "bytes");
  const auto caller =
      test::must(make_client({.allow = {"127.0.0.1"}, .max_transfers = 1, .max_queued_transfers = 1}));
  pending_fetch running(*caller, {.url = server.url("/slow")});
  pending_fetch queued(*caller, {.url = server.url("/feed")});
  EXPECT_THAT(pending_fetch(*caller, {.url = server.url("/feed")}).wait().failure(),
              HasSubstr("already waiting"));
  caller->cancel(running.id());
  EXPECT_THAT(running.wait().failure(), HasSubstr("cancelled"));
  EXPECT_EQ(queued.wait().body, "bytes");
  caller->cancel(queued.id());
}

TEST_F(Http, AStuckTransferHoldsUpNoOtherAndIsAnsweredAtShutdown) {
  server.serve("/slow", never_ending);
  server.serve_file("/feed", "bytes");
  auto caller = test::must(make_client(allowing_localhost()));
  pending_fetch stuck(*caller, {.url = server.url("/slow")});
  std::deque<pending_fetch> others;
  for (int i = 0; i < 100; ++i)
    others.emplace_back(*caller, request{.url = server.url("/feed")});
  for (auto& other : others)
    EXPECT_EQ(other.wait().body, "bytes");
  caller.reset();
  EXPECT_THAT(stuck.wait().failure(), HasSubstr("stopping"));
}

TEST(Client, BadSettingsAreRefusedAtTheStart) {
  EXPECT_THAT(test::failure(make_client({.allow = {"intranet"}})), HasSubstr("--allow-outbound"));
  EXPECT_THAT(test::failure(make_client({.ca_file = "missing.pem"})), HasSubstr("outbound.ca_file"));
}

}  // namespace
}  // namespace vitrine::outbound
