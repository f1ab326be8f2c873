#include "messages/version.hpp"
#include "tests/system/shop.hpp"

namespace vitrine::test {
namespace {

TEST(CommandLine, PrintsItsVersion) {
  EXPECT_EQ(output_of({"--version"}), fmt::format("vitrine {}\n", program_version));
}

TEST(CommandLine, AWrongOneExitsWithTwoAndNamesTheMistake) {
  for (const auto& [line, mistake] : {std::pair{words{}, "Subcommands"},
                                      {{"serf"}, "serf"},
                                      {{"serve", "--prot", "0"}, "--prot"},
                                      {{"log", "digest"}, "--data"},
                                      {{"log", "dump", "file", "--until", "-1"}, "--until"}}) {
    const auto ended = run_program(line);
    EXPECT_EQ(ended.exit_code, 2) << mistake;
    EXPECT_THAT(ended.errors, HasSubstr(mistake));
  }
}

TEST(Serve, SaysWhereItListensAndWhereTheKeyIsButNotTheKey) {
  const node_process node;
  const auto key_file = node.data() + "/admin.key";
  EXPECT_THAT(node.log(), AllOf(HasSubstr(node.url), HasSubstr(key_file), Not(HasSubstr(node.key))));
  using std::filesystem::perms;
  EXPECT_EQ(std::filesystem::status(key_file).permissions(), perms::owner_read | perms::owner_write);
}

TEST(Serve, WritesNoKeyFileWhenTheEnvironmentHasAKey) {
  const temp_folder data;
  const std::string key = "a-key-from-the-environment-0123456789";
  program node({"serve", "--data", data.path(), "--listen", "127.0.0.1:0"}, {"VITRINE_API_KEY=" + key});
  wait_until("the node serves", [&] { return node.output().ends_with('\n') || node.has_ended(); });
  EXPECT_THAT(node.output(), AllOf(HasSubstr("VITRINE_API_KEY"), Not(HasSubstr(key))));
  EXPECT_FALSE(std::filesystem::exists(data / "admin.key"));
}

TEST(Serve, FlagsOverrideTheFile) {
  const temp_folder folder;
  write_file(folder / "vitrine.toml", "node = 'filed'\nregion = 'north'\n[storage]\nshards = 2\n");
  const node_process node(
      {"--config", folder / "vitrine.toml", "--node", "flagged", "--set", "storage.shards=4"});
  EXPECT_THAT(node.get("/v1/node"), has_json(R"({"name": "flagged", "region": "north", "shards": 4})"));
}

TEST(Serve, ExplainsWhyItCannotStart) {
  const node_process running;
  const temp_folder data;
  const auto taken_address = running.url.substr(running.url.rfind('/') + 1);
  for (const auto& [line, cause] :
       {std::pair<words, std::string>{{"serve"}, "--data"},
        {{"serve", "--data", data.path(), "--set", "storage.shard=4"}, "storage.shard"},
        {{"serve", "--data", data.path(), "--set", "storage.shards"}, "equals sign"},
        {{"serve", "--data", data.path(), "--allow-outbound", "nearby"}, "nearby"},
        {{"serve", "--data", data.path(), "--listen", taken_address}, taken_address},
        {{"serve", "--data", running.data()}, running.data()}}) {
    const auto ended = run_program(line, {"VITRINE_HTTP_LISTEN=127.0.0.1:0"});
    EXPECT_EQ(ended.exit_code, 1) << cause;
    EXPECT_THAT(ended.errors, HasSubstr(cause));
  }
}

TEST(Serve, StopsCleanlyOnASignalThatComesWhileItStarts) {
  const temp_folder data;
  program node({"serve", "--data", data.path(), "--listen", "127.0.0.1:0"});
  wait_until("it has begun on the folder", [&] { return !std::filesystem::is_empty(data.path()); });
  node.send_signal(SIGTERM);
  EXPECT_EQ(node.exit_code(), 0) << node.errors();
}

}  // namespace
}  // namespace vitrine::test
