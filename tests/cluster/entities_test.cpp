#include "cluster/runtime/changes.hpp"
#include "cluster/store/shard_rows.hpp"
#include "tests/cluster/notebook.hpp"

namespace vitrine::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;

TEST(Entities, ARefusalUndoesAllThatTheCommandDid) {
  notebook_node node;
  must(node.tell("a", R"({"add": 1})"));
  const auto before = node.digest();
  EXPECT_EQ(
      failure(node.tell("a", R"({"add": 5, "index": "x", "mail": [{"notebook": "b"}], "refuse": true})")),
      "The notebook refuses.");
  EXPECT_EQ(node.digest(), before);
  EXPECT_EQ(must(node.tell("a", R"({"add": 1})")).total(), 2);
}

TEST(Entities, OneWithAnEmptyStateHasNoRow) {
  notebook_node node;
  must(node.tell("a", R"({"add": 1})"));
  must(node.tell("a", R"({"erase": true})"));
  EXPECT_THAT(node.rows("shop", notebook.states), IsEmpty());
}

TEST(Entities, SettingsApplyOnceAcknowledgedAndAfterARestart) {
  notebook_node node;
  must(node.send(rate, "shop", "", R"({"add": 10})"));
  EXPECT_EQ(must(node.tell("a", R"({"add": 1})")).total(), 10);
  node.kill();
  EXPECT_EQ(must(node.tell("a", R"({"add": 1})")).total(), 20);
}

class Supervision : public seeded {};
INSTANTIATE_TEST_SUITE_P(Seeds, Supervision, seeds());

TEST_P(Supervision, ACrashedEntityRestartsWithItsStateAndNeighboursDoNotNotice) {
  notebook_node node(GetParam(), /*crashes=*/1);
  const auto keys = node.neighbours(3);
  for (const auto& key : keys)
    must(node.tell(key, R"({"add": 1})"));
  const auto left = node.post(node.request(keys[0], R"({"add": 1})"));
  const auto crashing =
      node.post(node.request(keys[1], R"({"add": 1, "mail": [{"notebook": "z"}], "crash": true})"));
  const auto right = node.post(node.request(keys[2], R"({"add": 1})"));
  node.world.settle();
  EXPECT_TRUE(left->value() && right->value());
  EXPECT_FALSE(crashing->has_value());

  node.world.advance(1s);
  EXPECT_TRUE(crashing->value());
  for (const auto& key : keys)
    EXPECT_EQ(must(node.tell(key, "{}")).total(), 2);
  EXPECT_THAT(node.pending_mail(), SizeIs(1));
  EXPECT_EQ(node.counter("vitrine_entities_crashed_total"), 1);
  EXPECT_EQ(node.counter("vitrine_entities_started_total"), 4);
}

TEST_P(Supervision, ACommandThatKeepsCrashingIsSetAsideAndTheRestGoesOn) {
  notebook_node node(GetParam());
  node.start();
  must(node.tell("a", R"({"mail": [{"notebook": "b", "command": {"note": "before"}},
                                   {"notebook": "b", "command": {"note": "poison", "crash": true}},
                                   {"notebook": "b", "command": {"note": "after"}}]})"));
  node.world.advance(1s);
  EXPECT_THAT(node.notes("b"), ElementsAre("before", "after"));
  EXPECT_THAT(node.pending_mail(), IsEmpty());
  const auto rows = node.rows("", cluster::shard_rows::set_aside);
  ASSERT_THAT(rows, SizeIs(1));
  EXPECT_EQ(must(from_bytes<pb::SetAside>(rows.begin()->second)).command().set_aside(),
            "Crashed: A page of b tore");
  EXPECT_THAT(failure(node.tell("b", R"({"crash": true})")), HasSubstr("set aside"));
  EXPECT_EQ(node.counter("vitrine_commands_set_aside_total"), 2);
}

TEST(Passivation, AnIdleEntityStopsAndComesBackWithItsState) {
  notebook_node node;
  const auto keys = node.neighbours(2);
  must(node.tell(keys[0], R"({"add": 1})"));
  for (int i = 0; i < 5; ++i) {
    must(node.tell(keys[1], R"({"add": 1})"));
    node.world.advance(30s);
  }
  EXPECT_EQ(node.live_entities(), 1);
  node.world.advance(3min);
  EXPECT_EQ(node.live_entities(), 0);
  EXPECT_EQ(must(node.tell(keys[0], R"({"add": 1})")).total(), 2);
}

TEST(Passivation, TheLeastRecentlyUsedStopAtTheCap) {
  notebook_node node;
  node.settings.runtime.max_live_entities_per_shard = 8;
  for (const auto& key : node.neighbours(30)) {
    must(node.tell(key, R"({"add": 1})"));
    must(node.tell(node.neighbours(31).back(), R"({"add": 1})"));
    EXPECT_LE(node.live_entities(), 8);
  }
  EXPECT_EQ(node.counter("vitrine_entities_started_total"), 31);
  EXPECT_EQ(must(node.tell(node.neighbours(1)[0], R"({"add": 1})")).total(), 2);
}

pb::Request keyed_request(const std::string& fingerprint) {
  auto request = notebook_node::request("a", R"({"add": 1})");
  request.set_idempotency_key("order-7");
  request.set_fingerprint(fingerprint);
  return request;
}

TEST(Idempotency, ARepeatGetsTheFirstAnswerForADay) {
  notebook_node node;
  node.post(node.request("a", "{}"));
  const auto first = node.post(keyed_request("same"));
  const auto in_the_same_round = node.post(keyed_request("same"));
  node.world.settle();
  EXPECT_EQ(must(first->value()), must(in_the_same_round->value()));
  node.kill();
  node.world.jump(24h);
  EXPECT_EQ(must(node.services().router.ask_and_wait(keyed_request("same"))), must(first->value()));
  EXPECT_EQ(node.total("a"), 1);

  node.world.jump(24h);
  must(node.services().router.ask_and_wait(keyed_request("same")));
  EXPECT_EQ(node.total("a"), 2);
  EXPECT_THAT(node.rows("", cluster::shard_rows::receipts), SizeIs(1));
}

TEST(Idempotency, AKeyReusedForAnotherCallIsRefused) {
  notebook_node node;
  must(node.services().router.ask_and_wait(keyed_request("one")));
  EXPECT_THAT(failure(node.services().router.ask_and_wait(keyed_request("other"))),
              HasSubstr("a different call"));
  EXPECT_EQ(node.total("a"), 1);
}

TEST(Admission, AFullQueueRefusesAtOnceAndRecovers) {
  notebook_node node;
  node.settings.runtime.max_queued_requests_per_shard = 2;
  node.post(node.request("a", R"({"add": 1})"));
  node.post(node.request("a", R"({"add": 1})"));
  EXPECT_EQ(node.post(node.request("a", R"({"add": 1})"))->value().error().code, errc::overloaded);
  node.world.settle();
  EXPECT_EQ(must(node.tell("a", R"({"add": 1})")).total(), 3);
}

TEST(Admission, AStoppingNodeFinishesWhatItTookAndTakesNoMore) {
  notebook_node node;
  const auto taken = node.post(node.request("a", R"({"add": 1})"));
  must(node.engine().stop());
  EXPECT_TRUE(taken->value());
  EXPECT_THAT(failure(node.tell("a", "{}")), HasSubstr("is stopping"));
}

TEST(DryRun, AnswersButChangesNothing) {
  notebook_node node;
  auto dry = node.request("a", R"({"add": 10, "mail": [{"notebook": "b"}]})");
  dry.set_dry_run(true);
  node.post(node.request("a", R"({"add": 1})"));
  node.post(node.request("a", R"({"add": 1})"));
  const auto answer = node.post(dry);
  EXPECT_EQ(must(node.tell("a", R"({"add": 1})")).total(), 3);
  EXPECT_EQ(must(from_bytes<NotebookReply>(must(answer->value()))).total(), 12);
  EXPECT_THAT(node.pending_mail(), IsEmpty());
}

result<std::vector<std::string>> next_changes(notebook_node& node, pb::ChangeCursor& cursor,
                                              std::size_t limit) {
  return cluster::read_changes(node.services(), "shop", notebook.states, cursor, limit);
}

TEST(Changes, PagesHoldEachChangeOnce) {
  notebook_node node;
  std::vector<std::string> changed;
  for (int i = 0; i < 40; ++i) {
    node.post(node.request(changed.emplace_back(std::to_string(i % 30)), R"({"add": 1})"));
    if (i % 15 == 14) {
      node.world.settle();
      node.world.jump(24h);
    }
  }
  must(node.send(notebook, "another shop", "x", R"({"add": 1})"));
  must(node.send(person, "shop", "y", R"({"add": 1})"));
  node.world.settle();

  auto cursor = cluster::oldest_changes(node.services());
  std::vector<std::string> read;
  for (std::size_t size = 3; size == 3;) {
    const auto page = must(next_changes(node, cursor, 3));
    read.insert(read.end(), page.begin(), page.end());
    size = page.size();
  }
  EXPECT_THAT(read, testing::UnorderedElementsAreArray(changed));
}

TEST(Changes, ACursorResumesAfterARestartAndNeverExpiresWhileInUse) {
  notebook_node node;
  must(node.tell("earlier", R"({"add": 1})"));
  auto cursor = must(cluster::latest_changes(node.services()));
  for (const auto* key : {"a", "b", "c"}) {
    must(node.tell(key, R"({"add": 1})"));
    node.kill();
    node.world.jump(6 * 24h);
    EXPECT_THAT(must(next_changes(node, cursor, 10)), ElementsAre(key));
  }
}

TEST(Changes, ACursorOlderThanWhatIsKeptIsGone) {
  notebook_node node;
  auto cursor = must(cluster::latest_changes(node.services()));
  must(node.tell("a", R"({"add": 1})"));
  node.world.jump(8 * 24h);
  must(node.tell("a", R"({"add": 1})"));
  EXPECT_THAT(failure(next_changes(node, cursor, 10)), HasSubstr("no longer kept"));
  EXPECT_THAT(node.rows("", cluster::shard_rows::changes), SizeIs(1));
}

TEST(Changes, AWatcherIsWokenOnceByItsOwnersChange) {
  notebook_node node;
  int woken = 0;
  node.services().watchers.watch("shop", notebook.states, [&] { ++woken; });
  must(node.send(notebook, "another shop", "a", R"({"add": 1})"));
  EXPECT_EQ(woken, 0);
  must(node.tell("a", R"({"add": 1})"));
  must(node.tell("a", R"({"add": 1})"));
  EXPECT_EQ(woken, 1);
}

}  // namespace
}  // namespace vitrine::test
