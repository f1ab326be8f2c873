#include "actors/gateway/keyring.hpp"

#include <atomic>
#include <set>

#include "actors/gateway/key_entity.hpp"
#include "cluster/runtime/engine.hpp"
#include "tests/actors/gateway/served.hpp"
#include "tests/support/files.hpp"

namespace vitrine::test {
namespace {

using testing::HasSubstr;
using testing::Not;

/// /v1/keys over HTTP, on a real engine. The only feed is shop/ar of the tenant `default`.
class Keys : public testing::Test {
 protected:
  Keys() { start(); }

  void start() {
    server.reset();
    engine.reset();
    config::settings settings{
        .data = folder / "data", .http = {.listen = "127.0.0.1:0"}, .storage = {.shards = 1}};
    engine = must(cluster::engine::open(machine.platform(), settings, {gateway::key_definition()}));
    must(engine->start({}));
    const auto& node = engine->services();
    keys.emplace("operator", node.control, node.router, node.sealer,
                 [this](const auto&, const auto& tenant, const auto& catalog,
                        const auto& feed) -> result<std::uint64_t> {
                   if (tenant != "default" || catalog != "shop" || feed != "ar")
                     return fail(errc::not_found, "No such feed");
                   return feed_id.load();
                 });
    server = must(gateway::server::start(settings.http,
                                         {machine.platform().clock, machine.platform().queries, node.metrics,
                                          std::bind_front(&gateway::keyring::authenticate, &*keys)},
                                         keys->routes()));
  }

  wire_answer ask(std::string_view secret, std::string_view line, const std::string& body = {},
                  const std::string& headers = {}) {
    return wire_client(server->port())
        .exchange(http_head(line, headers + length_header(body.size()), secret) + body);
  }

  pb::Key make(const std::string& json, std::string_view secret = "operator",
               const std::string& headers = {}) {
    return parsed<pb::Key>(ask(secret, "POST /v1/keys", json, headers).body);
  }

  pb::KeyList list(std::string_view secret, const std::string& query = {}) {
    return parsed<pb::KeyList>(ask(secret, "GET /v1/keys?" + query).body);
  }

  temp_folder folder;
  std::atomic<std::uint64_t> feed_id = 7;
  cluster::machine machine{{}};
  std::unique_ptr<cluster::engine> engine;
  std::optional<gateway::keyring> keys;
  std::unique_ptr<gateway::server> server;
};

TEST_F(Keys, KeyWorksAcrossARestartUntilItIsDeleted) {
  const auto key = make(R"({"scope":"read"})");
  start();
  EXPECT_EQ(must(keys->authenticate(key.secret())).tenant(), "default");
  EXPECT_FALSE(keys->authenticate(key.secret() + "0"));
  EXPECT_FALSE(keys->authenticate(""));
  EXPECT_EQ(ask("operator", "DELETE /v1/keys/" + key.id()).status, 200);
  EXPECT_THAT(failure(keys->authenticate(key.secret())), HasSubstr("unknown or was deleted"));
  EXPECT_EQ(ask("operator", "DELETE /v1/keys/" + key.id()).status, 404);
}

TEST_F(Keys, SecretIsShownOnceAndNeverStored) {
  const auto key = make(R"({"scope":"admin"})", "operator", "Idempotency-Key: a\r\n");
  EXPECT_THAT(ask("operator", "GET /v1/keys/" + key.id()).body, Not(HasSubstr("secret")));
  EXPECT_THAT(ask("operator", "GET /v1/keys").body, Not(HasSubstr("secret")));
  EXPECT_EQ(ask("operator", "DELETE /v1/keys/" + key.secret()).status, 404);
  server.reset();
  engine.reset();
  std::string stored;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path()))
    if (entry.is_regular_file())
      stored += read_file(entry.path());
  EXPECT_NE(stored.find(key.id()), std::string::npos);
  EXPECT_EQ(stored.find(key.secret().substr(key.secret().rfind('_'))), std::string::npos);
}

TEST_F(Keys, RetryGivesTheSameSecretToTheSameCallerOnly) {
  const std::string retry = "Idempotency-Key: a\r\n";
  const auto first = make(R"({"scope":"admin"})", "operator", retry);
  EXPECT_EQ(make(R"({"scope":"admin"})", "operator", retry).secret(), first.secret());
  EXPECT_EQ(list("operator").keys_size(), 1);
  EXPECT_EQ(ask("operator", "POST /v1/keys", R"({"scope":"read"})", retry).status, 409);
  EXPECT_NE(make(R"({"scope":"admin"})", first.secret(), retry).secret(), first.secret());
}

TEST_F(Keys, TenantsNeverSeeOrTouchEachOthersKeys) {
  const auto ours = make(R"({"scope":"admin"})");
  const auto theirs = make(R"({"scope":"admin","tenant":"acme"})");
  EXPECT_EQ(make(R"({"scope":"read"})", theirs.secret()).tenant(), "acme");
  EXPECT_EQ(list(ours.secret()).keys_size(), 1);
  EXPECT_EQ(list("operator").keys_size(), 3);
  EXPECT_EQ(list("operator", "tenant=acme").keys_size(), 2);
  EXPECT_EQ(ask(ours.secret(), "GET /v1/keys?tenant=acme").status, 403);
  EXPECT_EQ(ask(ours.secret(), "POST /v1/keys", R"({"scope":"read","tenant":"acme"})").status, 403);
  EXPECT_EQ(ask(ours.secret(), "GET /metrics").status, 403);
  for (const auto* method : {"GET", "PATCH", "DELETE"})
    EXPECT_EQ(ask(ours.secret(), fmt::format("{} /v1/keys/{}", method, theirs.id())).status, 404) << method;
  EXPECT_TRUE(keys->authenticate(theirs.secret()));
}

TEST_F(Keys, FeedKeyNeedsItsFeedAndDiesWithIt) {
  EXPECT_EQ(ask("operator", "POST /v1/keys", R"({"scope":"feed","catalog":"shop","feed":"other"})").status,
            404);
  const auto key = make(R"({"scope":"feed","catalog":"shop","feed":"ar"})");
  EXPECT_EQ(must(keys->authenticate(key.secret())).feed_id(), 7);
  feed_id = 8;
  EXPECT_THAT(failure(keys->authenticate(key.secret())), HasSubstr("is gone"));
}

TEST_F(Keys, IncompleteOrContradictoryRequestsAreRefused) {
  for (const auto* json :
       {"{}", R"({"scope":"feed","catalog":"shop"})", R"({"scope":"admin","catalog":"shop"})",
        R"({"scope":"read","tenant":"a b"})", R"({"scope":"read","secret":"mine"})"})
    EXPECT_EQ(ask("operator", "POST /v1/keys", json).status, 400) << json;
}

TEST_F(Keys, PatchChangesTheDescriptionButNoRights) {
  const auto patch = "PATCH /v1/keys/" + make(R"({"scope":"read"})").id();
  const auto description = [&](const char* json) {
    return parsed<pb::Key>(ask("operator", patch, json).body).description();
  };
  EXPECT_EQ(description(R"({"description":"site"})"), "site");
  EXPECT_EQ(description("{}"), "site");
  EXPECT_EQ(description(R"({"description":null})"), "");
  EXPECT_EQ(ask("operator", patch, R"({"scope":"admin"})").status, 400);
}

TEST_F(Keys, PagesListEveryKeyOnce) {
  std::multiset<std::string> made;
  std::multiset<std::string> listed;
  for (int i = 0; i < 5; ++i)
    made.insert(make(R"({"scope":"read"})").id());
  pb::KeyList page;
  do {
    page = list("operator", "page_size=2&page_token=" + page.next_page_token());
    EXPECT_LE(page.keys_size(), 2);
    for (const auto& key : page.keys())
      listed.insert(key.id());
  } while (!page.next_page_token().empty());
  EXPECT_EQ(listed, made);
}

TEST(OperatorSecret, IsMadeOnceForItsOwnerUnlessTheEnvironmentGivesOne) {
  const temp_folder folder;
  const auto load = [&](std::string_view given) {
    return gateway::load_operator_secret(given, cluster::local_disk(), folder.path());
  };
  EXPECT_EQ(must(load("given")), "given");
  EXPECT_FALSE(std::filesystem::exists(folder / "admin.key"));
  const auto made = must(load(""));
  EXPECT_EQ(read_file(folder / "admin.key"), made + "\n");
  EXPECT_EQ(std::filesystem::status(folder / "admin.key").permissions(), std::filesystem::perms{0600});
  EXPECT_EQ(must(load("")), made);
  write_file(folder / "admin.key", "\n");
  EXPECT_THAT(failure(load("")), HasSubstr("admin.key is not one line"));
}

}  // namespace
}  // namespace vitrine::test
