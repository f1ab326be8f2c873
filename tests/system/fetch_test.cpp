#include <atomic>

#include "tests/support/file_server/file_server.hpp"
#include "tests/system/shop.hpp"

namespace vitrine::test {
namespace {

words allow_loopback() {
  return {"--allow-outbound", "127.0.0.1/32"};
}

constexpr const char* secret_path = "/path-s3cret/feed.csv";

std::string fetching_from(const file_server& server) {
  return fmt::format(
      R"({{"url": "{}?token=query-s3cret", "username": "user-s3cret", "password": "pass-s3cret"}})",
      server.url(secret_path));
}

TEST(Fetch, SendsCredentialsAndCountsAnUnchangedFileAsListed) {
  file_server server;
  server.serve_file(secret_path, three_products);
  node_process node(allow_loopback());
  make_shop(node, fetching_from(server));
  EXPECT_THAT(load(node, main_feed), has_json(R"({"created": 3})"));

  node.patch(main_feed + "/products/A", R"({"title": "Cup"})").ok();
  node.stop();
  node.start(allow_loopback());
  EXPECT_THAT(load(node, main_feed), has_json(R"({"rows": 3, "updated": 1, "unchanged": 2})"));
  server.serve_file(secret_path, three_products + "D,Vase,https://shop.example/d,3,in_stock,Kiln\n");
  EXPECT_THAT(load(node, main_feed), has_json(R"({"created": 1, "unchanged": 3})"));

  const auto requests = server.requests();
  ASSERT_EQ(requests.size(), 3);
  EXPECT_THAT(requests[0].target, HasSubstr("?token=query-s3cret"));
  EXPECT_EQ(requests[0].header("authorization"), "Basic dXNlci1zM2NyZXQ6cGFzcy1zM2NyZXQ=");
  EXPECT_EQ(requests[0].header("if-none-match"), "");
  EXPECT_NE(requests[1].header("if-none-match"), "");
}

TEST(Fetch, TriesAgainAfterAnOutageAndAFileThatIsCutShort) {
  const std::vector<file_server::reply> script{
      {.status = 503},
      {.body = three_products, .cut_after = three_products.find("B,Bowl")},
      {.body = three_products}};
  std::atomic<std::size_t> asked = 0;
  file_server server;
  server.on(secret_path, [&](const file_server::request& /*request*/) { return script.at(asked++); });
  const node_process node(allow_loopback());
  make_shop(node, fetching_from(server));
  EXPECT_THAT(run(node, main_feed),
              has_json(R"({"id": "1", "state": "succeeded", "error": "", "created": 3})"));
  EXPECT_EQ(asked, 3);
}

TEST(Fetch, OneThatWasUnderWayAtACrashIsMadeAgain) {
  file_server server;
  server.serve(secret_path, {.body = three_products, .cut_after = 10, .hang = true});
  node_process node(allow_loopback());
  make_shop(node, fetching_from(server));
  node.post(main_feed + "/runs").ok();
  wait_until("the node asks for the file", [&] { return !server.requests().empty(); });
  node.stop(SIGKILL);
  server.serve_file(secret_path, three_products);
  node.start(allow_loopback());
  EXPECT_THAT(node.get(main_feed + "/runs/1?wait=true"), has_json(R"({"state": "succeeded", "created": 3})"));
}

TEST(Fetch, FromLoopbackIsRefusedUnlessAllowed) {
  file_server server;
  server.serve_file(secret_path, three_products);
  const node_process node;
  make_shop(node, fetching_from(server));
  const auto ended = run(node, main_feed);
  EXPECT_EQ(ended["/state"], "failed");
  EXPECT_THAT(ended["/error"], HasSubstr("--allow-outbound 127.0.0.1/32"));
  EXPECT_EQ(server.connections(), 0);
}

words files_with_secrets(const std::string& folder) {
  words found;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder))
    if (entry.is_regular_file() && read_file(entry).find("s3cret") != std::string::npos)
      found.push_back(entry.path());
  return found;
}

TEST(Fetch, NoSecretIsInAnyAnswerLogLineExportOrStoredFile) {
  file_server server;
  server.serve_file(secret_path, three_products);
  node_process node(allow_loopback());
  node.put(shop).ok();
  auto answers = node.with_header("Idempotency-Key: 1").put(main_feed, fetching_from(server)).ok().body;
  answers += load(node, main_feed).body;
  server.serve(secret_path, {.status = 401, .body = "pass-s3cret is wrong"});
  const auto refused = run(node, main_feed);
  EXPECT_THAT(refused["/error"], HasSubstr("401"));
  answers += refused.body + node.patch(main_feed, R"({"password": "next-s3cret"})").ok().body;
  for (const auto* wrong : {R"({"url": "gopher://u:s3cret@127.0.0.1/s3cret"})", R"({"url": "s3cret"})",
                            R"({"password": ["s3cret"]})", R"({"password": "s3cret)"}) {
    const auto answer = node.patch(main_feed, wrong);
    EXPECT_EQ(answer.status, 400) << wrong;
    answers += answer.body;
  }
  for (const auto& path : {shop, shop + "/feeds", main_feed, main_feed + "/runs", std::string("/metrics")})
    answers += node.get(path).ok().body;
  EXPECT_THAT(answers, AllOf(HasSubstr("http://127.0.0.1"), Not(HasSubstr("s3cret"))));

  // The store compresses what it flushes, so the uncompressed log is searched before that.
  node.stop(SIGKILL);
  EXPECT_THAT(files_with_secrets(node.data()), IsEmpty());
  EXPECT_THAT(node.log(), AllOf(Not(HasSubstr("s3cret")), Not(HasSubstr(node.key))));
  const temp_folder out;
  output_of({"log", "export", "--data", node.data(), "--out", out / "log"});
  output_of({"log", "replay", out / "log", "--data", out / "replayed"});
  EXPECT_THAT(files_with_secrets(out.path()), IsEmpty());
  EXPECT_THAT(output_of({"log", "dump", out / "log"}),
              AllOf(HasSubstr("put_feed"), Not(HasSubstr("s3cret"))));
}

TEST(Fetch, AReplayedFolderMakesNoneUntilItsOutsideEffectsAreTurnedOn) {
  file_server server;
  server.serve_file(secret_path, three_products);
  const node_process original(allow_loopback());
  make_shop(original, fetching_from(server));
  const temp_folder out;
  node_process copy(node_process::not_started{});
  output_of({"log", "export", "--data", original.data(), "--out", out / "log"});
  EXPECT_THAT(output_of({"log", "replay", out / "log", "--data", copy.data()}),
              HasSubstr("Outside effects are off"));

  copy.start(allow_loopback());
  EXPECT_THAT(copy.log(), HasSubstr("Outside effects are off"));
  EXPECT_THAT(copy.get("/readyz"), has_json(R"({"outside_effects": false})"));
  EXPECT_THAT(copy.post(main_feed + "/runs"), is_refusal(409, "Outside effects are off"));
  EXPECT_EQ(server.connections(), 0);

  copy.patch("/v1/node", R"({"outside_effects": true})").ok();
  copy.stop();
  copy.start(allow_loopback());
  EXPECT_THAT(copy.get("/v1/node"), has_json(R"({"outside_effects": true})"));
  // An export has no sealing key, so its secrets cannot be read.
  EXPECT_EQ(run(copy, main_feed)["/state"], "failed");
  copy.put(main_feed, fetching_from(server)).ok();
  EXPECT_THAT(load(copy, main_feed), has_json(R"({"created": 3})"));
}

}  // namespace
}  // namespace vitrine::test
