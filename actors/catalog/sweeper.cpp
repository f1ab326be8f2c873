#include "actors/catalog/sweeper.hpp"

#include "actors/catalog/kinds.hpp"
#include "cluster/routing/bulk_sender.hpp"

namespace vitrine::catalog {
namespace {

constexpr std::string_view sweep_job_name = "sweep";

/// How late the change stream may be with a product that has expired.
constexpr auto sweep_every = std::chrono::hours(1);

result<pb::Nothing> apply_to_sweeper(pb::SweeperState& state, pb::SweeperCommand& command,
                                     cluster::turn& turn) {
  if (state.next_sweep() != 0)
    turn.cancel_timer(from_micros(state.next_sweep()));
  state.clear_next_sweep();
  if (command.has_sweep()) {
    state.set_requests(state.requests() + 1);
    turn.start_job(sweep_job_name, state);
    return pb::Nothing{};
  }
  if (command.swept() != state.requests())
    return fail(errc::conflict, "Another sweep has been asked for since");
  turn.end_job(sweep_job_name);
  if (const auto* rules = find_rules(turn.control(), turn.owner());
      rules != nullptr && !rules->feeds().empty()) {
    state.set_next_sweep(to_micros(turn.now() + sweep_every));
    command.mutable_sweep();
    turn.set_timer(from_micros(state.next_sweep()), command);
  }
  return pb::Nothing{};
}

result<std::optional<pb::ProductCommand>> refresh_if_behind(const catalog_reader& reader,
                                                            std::uint32_t feed_id, std::string_view id,
                                                            const pb::LedgerEntry& entry) {
  if (entry.deleted() || (!reader.is_stale(entry) &&
                          VITRINE_TRY(reader.judge(id, entry.facts())).eligible() == entry.eligible()))
    return std::nullopt;
  pb::ProductCommand command;
  command.set_feed_id(feed_id);
  command.set_received_at(to_micros(VITRINE_TRY(reader.listed_quietly_at(id, feed_id))));
  command.mutable_refresh();
  return command;
}

status sweep(const cluster::services& services, const cluster::job& job) {
  const auto reader = VITRINE_TRY(catalog_reader::open_for_job(services, job.origin.owner()));
  for (const auto& feed : reader.rules().feeds())
    if (feed.is_primary())
      VITRINE_TRY(visit_ledgers(reader, feed.id(), job,
                                std::bind_front(refresh_if_behind, std::cref(reader), feed.id())));
  pb::SweeperCommand swept;
  swept.set_swept(VITRINE_TRY(from_bytes<pb::SweeperState>(job.origin.body())).requests());
  VITRINE_TRY(services.router.ask_and_wait(
      cluster::make_request("sweep", sweeper_kind.command(reader.name(), {}, swept))));
  return {};
}

}  // namespace

cluster::kind_definition define_sweeper() {
  return cluster::define(sweeper_kind, apply_to_sweeper);
}

cluster::job_definition sweep_job(const cluster::services& services) {
  return {.name = std::string(sweep_job_name), .run = std::bind_front(sweep, std::cref(services))};
}

status visit_ledgers(const catalog_reader& reader, std::uint32_t feed_id, const cluster::job& job,
                     const std::function<result<std::optional<pb::ProductCommand>>(
                         std::string_view id, const pb::LedgerEntry&)>& choose) {
  const auto& services = reader.services();
  cluster::bulk_sender sender(services.router, services.platform.waiter);
  for (cluster::shard_id shard = 1; shard <= services.router.data_shards(); ++shard) {
    cluster::batcher batches(job.origin.kind(),
                             [&](pb::Request batch) { return sender.send(shard, std::move(batch)); });
    VITRINE_TRY(for_each_entry(
        reader.ledger(shard, feed_id), [&](std::string_view id, const pb::LedgerEntry& entry) -> status {
          VITRINE_TRY(job.proceed());
          const auto command = VITRINE_TRY(choose(id, entry));
          return command ? batches.add(product_kind.command(reader.name(), id, *command)) : status{};
        }));
    VITRINE_TRY(batches.flush());
  }
  return sender.finish();
}

}  // namespace vitrine::catalog
