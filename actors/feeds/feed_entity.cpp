#include "actors/feeds/feed_entity.hpp"

#include <charconv>

#include <fmt/format.h>

#include "actors/feeds/schedule/schedule.hpp"

namespace vitrine::feeds {
namespace {

using namespace std::chrono_literals;

constexpr int max_queued_runs = 32;
constexpr std::uint64_t runs_kept = 100;
constexpr std::string_view last_fetched = "fetched";

/// Waits double from one second. Someone is waiting for a fetch they asked for; a scheduled one can take an
/// hour.
struct retry_policy {
  std::uint32_t attempts;
  duration longest_wait;
};
constexpr retry_policy asked_fetch{4, 30s};
constexpr retry_policy scheduled_fetch{13, 1h};

/// One command's work on a feed. A run moves from `fetching` (if it has no file yet) to `queue`, and from
/// there to the history, by way of `held` if it needs confirming.
class feed_turn {
 public:
  feed_turn(pb::FeedState& state, cluster::turn& turn)
      : state_(state), turn_(turn), id_(feed_id_in(turn.key())) {}

  result<pb::Run> start(pb::RunOrder& order) {
    const bool needs_fetch = order.blob().empty();
    if (needs_fetch && state_.has_fetching())
      return join_fetch(order);
    if (state_.queue_size() >= max_queued_runs)
      return fail(errc::overloaded, fmt::format("The feed already has {} runs waiting", max_queued_runs),
                  "Send the file once some have ended");
    state_.set_last_run(state_.last_run() + 1);
    order.set_number(state_.last_run());
    order.mutable_run()->set_id(std::to_string(order.number()));
    if (order.number() > runs_kept && !is_open(order.number() - runs_kept))
      turn_.erase(catalog::runs_table, run_key(id_, order.number() - runs_kept));
    if (!needs_fetch)
      return enqueue(std::move(order));

    order.mutable_run()->set_received_at(to_micros(turn_.now()));
    order.mutable_run()->mutable_progress()->set_stage("fetching");
    *state_.mutable_fetching() = std::move(order);
    record(state_.fetching());
    begin_fetch();
    return state_.fetching().run();
  }

  result<pb::Run> confirm(std::uint64_t number) {
    if (!state_.has_held() || state_.held().number() != number)
      return fail(errc::conflict, fmt::format("Run {} is not held", number),
                  "Only a held run can be confirmed");
    if (std::ranges::any_of(state_.queue(), [](const pb::RunOrder& later) { return !later.run().dry_run(); }))
      return fail(errc::conflict, "A later run is under way, and may supersede this one",
                  "Wait for it to end");
    auto& order = *state_.add_queue() = state_.held();
    state_.clear_held();
    order.set_confirmed(true);
    order.clear_decision();
    *order.mutable_run() = outline(order.run());
    return announce(order);
  }

  void configure(const pb::FeedCommand::Configure& change) {
    if (change.source_changed()) {
      forget_fetched_file();
      if (state_.has_fetching())
        begin_fetch();
    }
    *state_.mutable_schedule() = change.schedule();
    schedule_next_fetch();
  }

  void fetch_due() {
    if (state_.next_fetch() == 0 || turn_.now() < from_micros(state_.next_fetch()))
      return;
    schedule_next_fetch();
    pb::RunOrder order;
    order.set_scheduled(true);
    order.set_request_id("schedule");
    // If the last fetch is still being tried, or the queue is full, this one has nothing to add.
    if (!state_.has_fetching())
      std::ignore = start(order);
  }

  void retry_due() {
    if (state_.fetching().retry_at() != 0 && turn_.now() >= from_micros(state_.fetching().retry_at()))
      begin_fetch();
  }

  status fetched(const pb::FeedCommand::Fetched& news) {
    VITRINE_TRY(check_fetch_is_current(news.number(), news.attempt()));
    auto order = end_fetch();
    forget_fetched_file();
    if (!news.file().etag().empty() || !news.file().last_modified().empty()) {
      *state_.mutable_fetched() = news.file();
      turn_.hold_blob(news.file().blob(), last_fetched);
    }
    order.set_blob(news.file().blob());
    *order.mutable_run() = outline(order.run());
    order.mutable_run()->set_bytes(news.file().bytes());
    order.mutable_run()->set_received_at(news.started_at());
    enqueue(std::move(order));
    return {};
  }

  status fetch_failed(const pb::FeedCommand::FetchFailed& news) {
    VITRINE_TRY(check_fetch_is_current(news.number(), news.attempt()));
    auto& order = *state_.mutable_fetching();
    order.set_failed_fetches(order.failed_fetches() + 1);
    order.mutable_run()->set_error(news.error());
    const auto policy = order.scheduled() ? scheduled_fetch : asked_fetch;
    const auto wait = std::max<duration>(1s * (1 << (order.failed_fetches() - 1)),
                                         std::chrono::milliseconds(news.retry_after_ms()));
    if (!news.may_retry() || order.failed_fetches() >= policy.attempts || wait > policy.longest_wait) {
      auto ended = end_fetch();
      close(ended, pb::Run::failed);
      return {};
    }
    record(order);
    turn_.end_job(fetch_job_name);
    order.set_retry_at(to_micros(turn_.now() + wait));
    pb::FeedCommand retry;
    retry.mutable_retry_due();
    turn_.set_timer(from_micros(order.retry_at()), retry);
    return {};
  }

  result<pb::RunDecision> decide(const pb::FeedCommand::Decide& news) {
    auto& order = *VITRINE_TRY(at_work(news.number()));
    if (!order.has_decision())
      *order.mutable_decision() = news.decision();
    return order.decision();
  }

  status finish(const pb::FeedCommand::Finish& news) {
    auto order = *VITRINE_TRY(at_work(news.number()));
    if (news.transient() && order.has_decision())
      return fail(errc::unavailable,
                  "The run has begun to change products, so it must go on: " + news.run().error());
    state_.mutable_queue()->DeleteSubrange(0, 1);
    *order.mutable_run() = outline(order.run());
    order.mutable_run()->MergeFrom(news.run());
    const bool counts = !order.run().dry_run() && order.run().state() != pb::Run::failed;
    if (counts && state_.has_held()) {
      auto earlier = state_.held();
      state_.clear_held();
      close(earlier, pb::Run::superseded);
    }
    if (counts && order.run().state() == pb::Run::held)
      *state_.mutable_held() = order;
    if (counts && (!state_.has_held() || state_.held_since() == 0))
      state_.set_held_since(state_.held().number());
    close(order, order.run().state());

    if (state_.queue().empty())
      turn_.end_job(work_job_name);
    else
      begin_work();
    return {};
  }

  void remove() {
    configure({});
    forget_fetched_file();
    if (state_.has_fetching())
      end_fetch();
    if (state_.has_held())
      *state_.add_queue() = state_.held();
    for (const auto& order : state_.queue())
      turn_.release_blob(order.blob(), order.run().id());
    turn_.erase_all(catalog::runs_table, catalog::feed_row_key(id_));
    turn_.start_job(work_job_name, pb::RunOrder{});
    turn_.publish();
    state_.Clear();
    state_.set_deleted(true);
  }

 private:
  /// What is known of a run before it is carried out.
  static pb::Run outline(const pb::Run& run) {
    pb::Run kept;
    kept.set_id(run.id());
    kept.set_dry_run(run.dry_run());
    kept.set_bytes(run.bytes());
    kept.set_received_at(run.received_at());
    return kept;
  }

  bool is_open(std::uint64_t number) const {
    return state_.held().number() == number || state_.fetching().number() == number ||
           std::ranges::count(state_.queue(), number, &pb::RunOrder::number) != 0;
  }

  void record(const pb::RunOrder& order) {
    if (is_open(order.number()) || order.number() + runs_kept > state_.last_run())
      turn_.put(catalog::runs_table, run_key(id_, order.number()), to_bytes(order.run()));
    else
      turn_.erase(catalog::runs_table, run_key(id_, order.number()));
    turn_.publish();
  }

  pb::Run enqueue(pb::RunOrder received) {
    auto& order = *state_.add_queue() = std::move(received);
    // Files overtake each other on their way here. They count as received in the order in which they are run.
    const auto stated = order.run().received_at() != 0 ? order.run().received_at() : to_micros(turn_.now());
    order.mutable_run()->set_received_at(std::max(stated, state_.last_received_at() + 1));
    state_.set_last_received_at(order.run().received_at());
    turn_.hold_blob(order.blob(), order.run().id());
    return announce(order);
  }

  void begin_work() {
    state_.mutable_queue(0)->set_held_since(state_.held_since());
    turn_.start_job(work_job_name, state_.queue(0));
  }

  pb::Run announce(pb::RunOrder& queued) {
    queued.mutable_run()->mutable_progress()->set_stage("queued");
    record(queued);
    if (state_.queue_size() == 1)
      begin_work();
    return queued.run();
  }

  void close(pb::RunOrder& order, pb::Run::State outcome) {
    order.mutable_run()->set_state(outcome);
    order.mutable_run()->set_finished_at(to_micros(turn_.now()));
    order.mutable_run()->clear_progress();
    if (!order.blob().empty() && !is_open(order.number()))
      turn_.release_blob(order.blob(), order.run().id());
    record(order);
  }

  result<pb::RunOrder*> at_work(std::uint64_t number) {
    if (state_.queue().empty() || state_.queue(0).number() != number)
      return fail(errc::conflict, fmt::format("Run {} is not at work", number));
    return state_.mutable_queue(0);
  }

  result<pb::Run> join_fetch(const pb::RunOrder& asked) {
    auto& order = *state_.mutable_fetching();
    if (asked.run().dry_run() != order.run().dry_run() || asked.restricted() != order.restricted())
      return fail(errc::conflict, fmt::format("Run {} is fetching the feed", order.number()),
                  "Wait for it to end");
    order.set_scheduled(false);
    order.clear_failed_fetches();
    if (order.retry_at() != 0)
      begin_fetch();
    return order.run();
  }

  void stop_waiting() {
    if (state_.fetching().retry_at() != 0)
      turn_.cancel_timer(from_micros(state_.fetching().retry_at()));
    state_.mutable_fetching()->clear_retry_at();
  }

  void begin_fetch() {
    stop_waiting();
    auto& order = *state_.mutable_fetching();
    order.set_attempt(order.attempt() + 1);
    *order.mutable_known() = state_.fetched();
    turn_.start_job(fetch_job_name, order);
  }

  pb::RunOrder end_fetch() {
    stop_waiting();
    turn_.end_job(fetch_job_name);
    auto order = state_.fetching();
    order.clear_known();
    state_.clear_fetching();
    return order;
  }

  status check_fetch_is_current(std::uint64_t number, std::uint32_t attempt) const {
    if (state_.fetching().number() != number || state_.fetching().attempt() != attempt)
      return fail(errc::conflict, "This fetch has been replaced by another");
    return {};
  }

  void forget_fetched_file() {
    if (state_.has_fetched())
      turn_.release_blob(state_.fetched().blob(), last_fetched);
    state_.clear_fetched();
  }

  void schedule_next_fetch() {
    if (state_.next_fetch() != 0)
      turn_.cancel_timer(from_micros(state_.next_fetch()));
    const auto next = next_fetch(state_.schedule(), turn_.now());
    state_.set_next_fetch(next ? to_micros(*next) : 0);
    pb::FeedCommand due;
    due.mutable_fetch_due();
    if (next)
      turn_.set_timer(*next, due);
  }

  pb::FeedState& state_;
  cluster::turn& turn_;
  std::uint32_t id_;
};

result<pb::FeedReply> apply_to_feed(pb::FeedState& state, pb::FeedCommand& command, cluster::turn& turn) {
  if (state.deleted() && !command.has_purged())
    return fail(errc::not_found, "The feed has been deleted");
  feed_turn feed(state, turn);
  pb::FeedReply reply;
  switch (command.action_case()) {
    case pb::FeedCommand::kStart:
      *reply.mutable_run() = VITRINE_TRY(feed.start(*command.mutable_start()));
      break;
    case pb::FeedCommand::kConfirm:
      *reply.mutable_run() = VITRINE_TRY(feed.confirm(command.confirm()));
      break;
    case pb::FeedCommand::kConfigure:
      feed.configure(command.configure());
      break;
    case pb::FeedCommand::kRemove:
      feed.remove();
      break;
    case pb::FeedCommand::kFetchDue:
      feed.fetch_due();
      break;
    case pb::FeedCommand::kRetryDue:
      feed.retry_due();
      break;
    case pb::FeedCommand::kFetched:
      VITRINE_TRY(feed.fetched(command.fetched()));
      break;
    case pb::FeedCommand::kFetchFailed:
      VITRINE_TRY(feed.fetch_failed(command.fetch_failed()));
      break;
    case pb::FeedCommand::kDecide:
      *reply.mutable_decision() = VITRINE_TRY(feed.decide(command.decide()));
      break;
    case pb::FeedCommand::kFinish:
      VITRINE_TRY(feed.finish(command.finish()));
      break;
    case pb::FeedCommand::kPurged:
      // The state stays, to refuse an upload that was on its way when the feed was deleted.
      turn.end_job(work_job_name);
      break;
    case pb::FeedCommand::ACTION_NOT_SET:
      return fail(errc::invalid, "The command names no action");
  }
  return reply;
}

}  // namespace

cluster::kind_definition define_feed() {
  auto feed = cluster::define(catalog::feed_kind, apply_to_feed);
  feed.impersonal_tables = {catalog::runs_table};
  return feed;
}

std::uint32_t feed_id_in(std::string_view entity_key) {
  const auto digits = entity_key.substr(entity_key.rfind('@') + 1);
  std::uint32_t id = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), id);
  return id;
}

std::string run_key(std::uint32_t feed_id, std::uint64_t number) {
  return catalog::feed_row_key(feed_id, cluster::ordered(~number));
}

}  // namespace vitrine::feeds
