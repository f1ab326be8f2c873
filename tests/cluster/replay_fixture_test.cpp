#include "tests/support/replay_fixture.hpp"

#include "cluster/replay/export.hpp"
#include "tests/cluster/notebook.hpp"

namespace vitrine::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class NotebookLog : public replay_fixture {
 protected:
  NotebookLog() : replay_fixture(notebook_kinds()) {}
};

TEST_F(NotebookLog, ShowsStatesAndReplies) {
  const auto report = load(R"(
    {"kind": "rate", "owner": "shop", "command": {"add": 10}}
    {"kind": "notebook", "owner": "shop", "key": "a", "command": {"add": 2}}
    {"kind": "notebook", "owner": "shop", "key": "a", "command": {"add": 1, "refuse": true}})");
  EXPECT_EQ(state(notebook, "shop", "a").total(), 20);
  EXPECT_EQ(state(rate, "shop").total(), 10);
  EXPECT_EQ(must(reply(notebook, 2)).total(), 20);
  EXPECT_EQ(failure(reply(notebook, 3)), "The notebook refuses.");
  EXPECT_THAT(report.text(), HasSubstr("Line 4 was refused: The notebook refuses."));
}

TEST_F(NotebookLog, HoldsMailUntilItIsDelivered) {
  load(
      R"({"kind":"notebook","owner":"shop","key":"a","command":{"mail":[{"notebook":"b","command":{"add":3}}]}})");
  EXPECT_THAT(pending_mail(), ElementsAre(is_command(notebook, "b", R"({"add": 3})")));
  const auto before = digest();
  deliver();
  EXPECT_EQ(state(notebook, "shop", "b").total(), 3);
  EXPECT_THAT(pending_mail(), IsEmpty());
  EXPECT_NE(digest(), before);
}

TEST_F(NotebookLog, RunsOnFromTheLogsLastTime) {
  load(R"({"time":"2024-05-01T12:00:00Z","kind":"notebook","owner":"shop","key":"a",)"
       R"("command":{"timer":{"due":"2024-05-01T13:00:00Z","command":{"add":1}}}})");
  advance(59min);
  EXPECT_THAT(pending_timers(), ElementsAre(is_command(notebook, "a", R"({"add": 1})")));
  advance(1min);
  EXPECT_EQ(state(notebook, "shop", "a").total(), 1);
}

TEST_F(NotebookLog, NeverRunsAJobThatCallsAnotherHost) {
  job_definitions = {{"fetch", /*outside=*/true, [](const cluster::job& /*job*/) {
                        ADD_FAILURE() << "It ran";
                        return status{};
                      }}};
  load(R"({"kind": "notebook", "owner": "shop", "key": "a", "command": {"start_job": "fetch"}})");
  advance(1h);
  EXPECT_THAT(pending_jobs("fetch"), ElementsAre(is_command(notebook, "a", R"({"start_job": "fetch"})")));
}

TEST_F(NotebookLog, LoadsAnExportedLog) {
  notebook_node original;
  must(original.tell("a", R"({"add": 7})"));
  must(cluster::export_log(world.disk(), original.settings.data, folder / "bug.log", notebook_kinds()));
  load_file(folder / "bug.log");
  EXPECT_EQ(must(reply(notebook, 1)).total(), 7);
  EXPECT_EQ(digest(), original.digest());
}

TEST_F(NotebookLog, StopsAtALineOrAtTheStatedPosition) {
  load(R"({"kind": "notebook", "owner": "shop", "key": "a", "command": {"add": 1}}
          {"position": 9, "kind": "notebook", "owner": "shop", "key": "a", "command": {"add": 2}}
          {"kind": "notebook", "owner": "shop", "key": "a", "command": {"add": 4}}
          {"kind": "notebook", "owner": "shop", "key": "a", "command": {"add": 8}})",
       /*until=*/3);
  EXPECT_EQ(state(notebook, "shop", "a").total(), 5);
}

TEST_F(NotebookLog, NamesTheLineThatIsWrong) {
  const std::map<std::string, std::string> mistakes{
      {R"({"kind": "notebook")", "not a JSON object"},
      {R"({"kind": "book", "owner": "shop", "command": {}})", "one of: notebook, person, rate"},
      {R"({"kind": "notebook", "command": {}})", "\"owner\" must"},
      {R"({"kind": "notebook", "owner": "shop"})", "\"command\" must"},
      {R"({"kind": "notebook", "owner": "shop", "key": 7, "command": {}})", "\"key\" must be text"},
      {R"({"kind": "notebook", "owner": "shop", "command": {"ad": 1}})", "ad"},
      {R"({"kind": "notebook", "owner": "shop", "comand": {}})", "no field \"comand\""},
      {R"({"kind": "notebook", "owner": "shop", "time": "noon", "command": {}})", "\"time\" must be a time"},
      {R"({"kind": "notebook", "owner": "shop", "shard": 5, "command": {}})", "no shard 5"},
      {R"({"kind": "rate", "owner": "shop", "shard": 1, "command": {}})", "cannot live on shard 1"}};
  for (const auto& [line, complaint] : mistakes) {
    const auto log = R"({"kind": "rate", "owner": "shop", "command": {"add": 1}})" + ("\r\n\n" + line);
    EXPECT_THAT([&] { load(log); }, testing::ThrowsMessage<std::runtime_error>(testing::AllOf(
                                        testing::StartsWith("Line 3: "), HasSubstr(complaint))));
    EXPECT_FALSE(std::filesystem::exists(settings.data));
  }
}

}  // namespace
}  // namespace vitrine::test
