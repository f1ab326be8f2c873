#include <spdlog/spdlog.h>

#include "actors/catalog/sweeper.hpp"
#include "actors/feeds/feed_entity.hpp"
#include "actors/feeds/jobs.hpp"
#include "actors/feeds/runs/run.hpp"

namespace vitrine::feeds {
namespace {

status purge(const catalog::catalog_reader& reader, const cluster::job& job) {
  pb::ProductCommand withdraw;
  withdraw.set_feed_id(feed_id_in(job.origin.key()));
  withdraw.mutable_withdraw();
  VITRINE_TRY(catalog::visit_ledgers(reader, withdraw.feed_id(), job, [&](auto&&...) { return withdraw; }));
  pb::FeedCommand purged;
  purged.mutable_purged();
  VITRINE_TRY(tell_feed(reader.services(), job, {}, purged));
  return {};
}

/// Must come before the run is seen to have succeeded: a supplemental run that follows it relies on that.
status tell_catalog(const run_context& run) {
  pb::CatalogCommand command;
  command.mutable_run_succeeded()->set_feed_id(run.feed.id());
  if (run.is_whole_feed())
    command.mutable_run_succeeded()->set_listed_at(run.order.run().received_at());
  VITRINE_TRY(run.reader.services().router.ask_and_wait(cluster::make_request(
      run.order.request_id(), catalog::catalog_kind.command(run.reader.name(), {}, command))));
  return {};
}

status attempt_run(const run_context& run, progress_board& board, pb::Run& ended) {
  const progress_board::entry progress(board, {run.reader.name(), run.feed.id(), run.order.number()});
  const auto log_decision = [&](pb::RunDecision decision) -> result<pb::RunDecision> {
    if (run.order.run().dry_run())
      return decision;
    pb::FeedCommand command;
    command.mutable_decide()->set_number(run.order.number());
    *command.mutable_decide()->mutable_decision() = std::move(decision);
    return VITRINE_TRY(tell_feed(run.reader.services(), run.job, run.order, command)).decision();
  };
  ended = VITRINE_TRY(carry_out(run, log_decision, progress));
  if (ended.state() == pb::Run::succeeded && run.feed.is_primary() && !run.order.run().dry_run())
    return tell_catalog(run);
  return {};
}

void count_run(cluster::metrics& metrics, const pb::Run& run) {
  metrics
      .counter("vitrine_runs_total", "Feed runs that ended.", {{"state", pb::Run::State_Name(run.state())}})
      .Increment();
  metrics.counter("vitrine_run_rows_total", "Rows read by feed runs.")
      .Increment(static_cast<double>(run.rows()));
}

status work(const cluster::services& services, progress_board& board, const cluster::job& job) {
  const auto order = VITRINE_TRY(from_bytes<pb::RunOrder>(job.origin.body()));
  const auto reader = VITRINE_TRY(catalog::catalog_reader::open_for_job(services, job.origin.owner()));
  if (order.number() == 0)
    return purge(reader, job);
  const auto* feed = reader.rules().feed(feed_id_in(job.origin.key()));
  if (feed == nullptr)
    return fail(errc::not_found, "The feed has been deleted");

  pb::FeedCommand command;
  auto& finish = *command.mutable_finish();
  auto& ended = *finish.mutable_run();
  finish.set_number(order.number());
  const run_context run{job, order, reader, *feed, settings_for(reader, *feed, order.restricted())};
  if (const auto outcome = cluster::guarded([&] { return attempt_run(run, board, ended); }); !outcome) {
    VITRINE_TRY(job.proceed());
    const auto code = outcome.error().code;
    finish.set_transient(code == errc::overloaded || code == errc::unavailable || code == errc::disk_full ||
                         code == errc::io);
    ended.Clear();
    ended.set_state(pb::Run::failed);
    ended.set_error(outcome.error().detail());
  }
  VITRINE_TRY(tell_feed(services, job, order, command));
  count_run(services.metrics, ended);
  spdlog::info("Run {} of {}/{} {}: {} rows, {} created, {} updated, {} removed, {} rejected", order.number(),
               reader.name(), feed->name(), pb::Run::State_Name(ended.state()), ended.rows(), ended.created(),
               ended.updated(), ended.removed(), ended.rejected());
  return {};
}

}  // namespace

cluster::job_definition work_job(const cluster::services& services, progress_board& progress) {
  return {.name = std::string(work_job_name),
          .run = std::bind_front(work, std::cref(services), std::ref(progress))};
}

result<pb::FeedReply> tell_feed(const cluster::services& services, const cluster::job& job,
                                const pb::RunOrder& order, const pb::FeedCommand& command) {
  return from_bytes<pb::FeedReply>(VITRINE_TRY(services.router.ask_and_wait(cluster::make_request(
      order.request_id(), catalog::feed_kind.command(job.origin.owner(), job.origin.key(), command)))));
}

}  // namespace vitrine::feeds
