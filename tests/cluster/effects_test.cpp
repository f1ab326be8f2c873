#include <fmt/format.h>

#include "cluster/store/shard_rows.hpp"
#include "tests/cluster/notebook.hpp"

namespace vitrine::test {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::SizeIs;

/// Loses, repeats and delays what shards send each other, and loses the answers.
class unreliable_network final : public cluster::transport {
 public:
  unreliable_network(transport& shards, simulation& world, std::uint64_t seed)
      : shards_(shards), platform_(world.platform()), random_(seed), gate_(platform_.waiter) {}

  void deliver(cluster::shard_id shard, pb::Request request, cluster::on_response done) override {
    const auto lost = fail(errc::unavailable, "The network lost it");
    const auto fault = request.id() == "test" ? 4 : random_() % 6;
    if (fault == 0) {
      done(lost);
      return;
    }
    if (fault == 1)
      done = [done, lost](const auto& /*response*/) { done(lost); };
    if (fault == 2 || fault == 3)
      platform_.clock.call_at(platform_.clock.now() + (fault == 2 ? 0ms : 700ms), gate_.guard([=, this] {
        shards_.deliver(shard, request, [](const auto& /*response*/) {});
      }));
    shards_.deliver(shard, std::move(request), std::move(done));
  }

 private:
  transport& shards_;
  const cluster::platform& platform_;
  std::mt19937_64 random_;
  cluster::gate gate_;
};

class Delivery : public seeded {
 protected:
  Delivery() {
    node.network = [this](cluster::transport& shards) {
      return std::make_unique<unreliable_network>(shards, node.world, GetParam() * 100 + ++lives);
    };
  }

  notebook_node node{GetParam()};
  std::uint64_t lives = 0;
};
INSTANTIATE_TEST_SUITE_P(Seeds, Delivery, seeds());

TEST_P(Delivery, MailArrivesOnceAndInOrderDespiteTheNetworkAndRestarts) {
  std::vector<std::string> sent;
  for (int i = 0; i < 40; ++i) {
    node.start();
    must(node.tell("sender", fmt::format(R"({{"mail": [{{"notebook": "a", "command": {{"note": "{0}"}}}},
                                                       {{"notebook": "b", "command": {{"note": "{0}"}}}}]}})",
                                         sent.emplace_back(std::to_string(i)))));
    if (i % 9 == 8)
      node.kill();
    node.world.advance(i % 4 * 150ms);
  }
  node.world.advance(10min);
  EXPECT_EQ(node.notes("a"), sent);
  EXPECT_EQ(node.notes("b"), sent);
  EXPECT_THAT(node.pending_mail(), IsEmpty());
}

std::string timer_at(duration after_start, std::string_view command) {
  return fmt::format(R"({{"timer": {{"due": "{}", "command": {}}}}})",
                     to_rfc3339(simulation::start + after_start), command);
}

TEST_P(Delivery, ATimerFiresOnceDespiteTheNetwork) {
  node.start();
  for (int i = 1; i <= 20; ++i)
    must(node.tell("a", timer_at(i * 1min, R"({"add": 1})")));
  node.world.advance(1h);
  EXPECT_EQ(node.total("a"), 20);
}

TEST(Mail, ThatIsRefusedIsNotSentAgain) {
  notebook_node node;
  must(node.tell("a", R"({"mail": [{"notebook": "b", "command": {"refuse": true}}]})"));
  node.start();
  EXPECT_THAT(node.pending_mail(), IsEmpty());
}

TEST(Timers, FireInOrderAndNotEarly) {
  notebook_node node;
  node.start();
  must(node.tell("a", timer_at(2h, R"({"note": "second"})")));
  must(node.tell("a", timer_at(1h, R"({"note": "first"})")));
  node.world.advance(59min);
  EXPECT_THAT(node.notes("a"), IsEmpty());
  node.world.advance(1min);
  EXPECT_THAT(node.notes("a"), ElementsAre("first"));
  node.world.advance(1h);
  EXPECT_THAT(node.notes("a"), ElementsAre("first", "second"));
  EXPECT_THAT(node.pending_timers(), IsEmpty());
}

TEST(Timers, ThatFellDueWhileTheNodeWasDownFireAtItsStart) {
  notebook_node node;
  must(node.tell("a", timer_at(1h, R"({"note": "kept"})")));
  must(node.tell("a", timer_at(2h, R"({"note": "cancelled"})")));
  must(node.tell("a", timer_at(2h, "null")));
  node.kill();
  node.world.jump(3h);
  node.start();
  EXPECT_THAT(node.notes("a"), ElementsAre("kept"));
}

TEST(Timers, ThatAreRefusedOrCrashAreSpent) {
  notebook_node node;
  node.start();
  must(node.tell("a", timer_at(1s, R"({"refuse": true})")));
  must(node.tell("a", timer_at(2s, R"({"crash": true})")));
  node.world.advance(1min);
  EXPECT_THAT(node.pending_timers(), IsEmpty());
  EXPECT_THAT(node.rows("", cluster::shard_rows::set_aside), SizeIs(1));
}

TEST(Timers, ThatAreDueAtTheZeroTimeFireOnce) {
  notebook_node node;
  must(node.tell("a", R"({"timer": {"command": {"add": 1}}})"));
  node.start();
  EXPECT_EQ(node.total("a"), 1);
}

TEST(Timers, OfAKindThatTheProgramLacksAreKept) {
  notebook_node node;
  must(node.tell("a", timer_at(1s, R"({"add": 1})")));
  node.kill();
  simulated_node older({});
  older.settings.data = node.settings.data;
  older.start();
  older.world.advance(1min);
  EXPECT_THAT(older.pending_timers(), SizeIs(1));
  EXPECT_THAT(older.rows("", cluster::shard_rows::set_aside), IsEmpty());
}

class Jobs : public seeded {
 protected:
  /// Defines the job "work", which notes each attempt, runs `body`, and ends itself if that succeeds.
  void define_job(bool outside, const std::function<status(const cluster::job&)>& body) {
    node.job_definitions = {{"work", outside, [this, body](const cluster::job& job) -> status {
                               attempts.push_back(
                                   must(from_bytes<NotebookCommand>(job.origin.body())).note());
                               VITRINE_TRY(body(job));
                               VITRINE_TRY(node.tell(job.origin.key(), R"({"end_job": "work"})"));
                               return {};
                             }}};
  }

  static status succeed(const cluster::job& /*job*/) { return {}; }
  static status give_up(const cluster::job& /*job*/) { return fail(errc::io, "Not now"); }

  std::vector<std::string> attempts;
  notebook_node node{GetParam()};
};
INSTANTIATE_TEST_SUITE_P(Seeds, Jobs, testing::Values(0, 1));

TEST_P(Jobs, AreRetriedWithABackOffUntilEnded) {
  define_job(false, [&](const auto& job) {
    if (attempts.size() == 2)
      throw std::runtime_error("A job may throw");
    return attempts.size() == 1 ? give_up(job) : succeed(job);
  });
  must(node.tell("a", R"({"start_job": "work"})"));
  node.start();
  EXPECT_THAT(attempts, SizeIs(1));
  node.world.advance(10min);
  EXPECT_THAT(attempts, SizeIs(3));
  EXPECT_EQ(node.counter("vitrine_job_failures_total"), 2);
  EXPECT_THAT(node.pending_jobs("work"), IsEmpty());
}

TEST_P(Jobs, RunAgainAfterARestart) {
  define_job(false, give_up);
  must(node.tell("a", R"({"start_job": "work", "note": "body"})"));
  node.start();
  node.kill();
  define_job(false, succeed);
  node.start();
  EXPECT_THAT(attempts, ElementsAre("body", "body"));
  EXPECT_THAT(node.pending_jobs("work"), IsEmpty());
}

TEST_P(Jobs, StartedAnewStopTheRunningAttemptAndNeverOverlapIt) {
  define_job(false, [&](const cluster::job& job) {
    if (attempts.size() == 1) {
      must(node.tell("a", R"({"start_job": "work", "note": "new"})"));
      node.world.settle();
      EXPECT_THAT(attempts, SizeIs(1));
    }
    return job.proceed();
  });
  must(node.tell("a", R"({"start_job": "work", "note": "old"})"));
  node.start();
  EXPECT_THAT(attempts, ElementsAre("old", "new"));
  EXPECT_EQ(node.counter("vitrine_job_failures_total"), 0);
}

TEST_P(Jobs, ThatAreEndedAreNotRetried) {
  define_job(false, give_up);
  must(node.tell("a", R"({"start_job": "work"})"));
  node.start();
  must(node.tell("a", R"({"end_job": "work"})"));
  node.world.advance(10min);
  EXPECT_THAT(attempts, SizeIs(1));
}

TEST_P(Jobs, ThatCallOtherHostsWaitWhileOutsideEffectsAreOff) {
  define_job(true, succeed);
  must(node.engine().set_outside_effects(false));
  must(node.tell("a", R"({"start_job": "work"})"));
  node.kill();
  node.start();
  node.world.advance(10min);
  EXPECT_THAT(attempts, IsEmpty());
  must(node.engine().set_outside_effects(true));
  node.world.settle();
  EXPECT_THAT(attempts, SizeIs(1));
}

TEST(Blobs, AreCollectedOnlyWhenNeitherPinnedNorHeld) {
  notebook_node node;
  node.start();
  const auto kept = [&] {
    node.world.advance(2min);
    return must(node.services().blobs.list());
  };
  auto pin = node.store_blob("a feed file");
  const auto id = *pin;
  node.store_blob("an abandoned upload");
  EXPECT_THAT(kept(), ElementsAre(id));

  for (const auto* key : {"a", "b"})
    must(node.tell(key, fmt::format(R"({{"hold": "{}"}})", id)));
  pin.reset();
  must(node.tell("a", fmt::format(R"({{"release": "{}"}})", id)));
  node.kill();
  node.start();
  EXPECT_THAT(kept(), ElementsAre(id));
  must(node.tell("b", fmt::format(R"({{"release": "{}"}})", id)));
  EXPECT_THAT(kept(), IsEmpty());
}

}  // namespace
}  // namespace vitrine::test
