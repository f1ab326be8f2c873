#include "cluster/runtime/entity_host.hpp"

namespace vitrine::cluster {

entity_host::entity_host(actor_runtime& actors, const config::runtime_settings& settings, metrics& metrics)
    : actors_(actors),
      max_live_(settings.max_live_entities_per_shard),
      started_(metrics.counter("vitrine_entities_started_total", "Entity actors started.")),
      crashed_(metrics.counter("vitrine_entities_crashed_total", "Entity actors that crashed.")),
      live_(metrics.gauge("vitrine_entities_live", "Entity actors in memory.")) {}

entity_host::~entity_host() {
  end_round(/*committed=*/false);
}

std::pair<entity_host::member*, bool> entity_host::enlist(const kind_definition& kind,
                                                          const pb::Command& command) {
  const auto [place, added] = slots_.try_emplace(row_key(command.owner(), kind.states, command.key()), &kind);
  return {&*place, added};
}

entity_outcome entity_host::call(slot& of, turn& turn, bool bulk) {
  const bool was_live = static_cast<bool>(of.actor);
  if (!was_live) {
    of.actor = actors_.spawn(of.kind->make());
    ++started_in_round_;
  }
  auto outcome = of.actor.call(of.stored, turn);
  if (outcome.crash)
    crashed_.Increment();
  if (bulk && !was_live)
    of.actor = {};
  of.last_used = turn.now();
  return outcome;
}

void entity_host::end_round(bool committed) {
  started_.Increment(static_cast<double>(std::exchange(started_in_round_, 0)));
  std::erase_if(slots_, [&](const member& each) { return !committed || !each.second.actor; });
  if (slots_.size() > max_live_) {
    // Stopping a quarter at once keeps the cost of finding the oldest small for each.
    std::vector<instant> uses;
    uses.reserve(slots_.size());
    for (const auto& [row, each] : slots_)
      uses.push_back(each.last_used);
    const auto newest_to_stop = uses.end() - static_cast<std::ptrdiff_t>(max_live_ * 3 / 4) - 1;
    std::ranges::nth_element(uses, newest_to_stop);
    stop_idle(*newest_to_stop + duration{1});
  }
  report_live();
}

void entity_host::stop_idle(instant cutoff) {
  std::erase_if(slots_, [&](const member& each) { return each.second.last_used < cutoff; });
  report_live();
}

void entity_host::report_live() {
  live_.Increment(static_cast<double>(slots_.size()));
  live_.Decrement(static_cast<double>(std::exchange(reported_live_, slots_.size())));
}

}  // namespace vitrine::cluster
