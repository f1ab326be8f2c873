#pragma once

#include <unordered_map>

#include "cluster/platform/metrics.hpp"
#include "cluster/runtime/actors.hpp"
#include "config/settings.hpp"

namespace vitrine::cluster {

/// Starts, supervises and stops the entities of one shard. Only that shard's actor may call it.
class entity_host {
 public:
  /// An entity that is live, or that the current round needs.
  struct slot {
    const kind_definition* kind = nullptr;
    /// The state after the last command that succeeded: what a new actor starts from.
    std::string stored{};
    entity_actor actor{};
    instant last_used{};
  };
  /// The key of the entity's row, and its slot. The address is stable until the round ends.
  using member = std::pair<const std::string, slot>;

  entity_host(actor_runtime& actors, const config::runtime_settings& settings, metrics& metrics);
  ~entity_host();

  /// Joins an entity to the current round. If `second` is true, the caller must load its `stored`.
  std::pair<member*, bool> enlist(const kind_definition& kind, const pb::Command& command);

  /// Runs one command, first starting the actor if it is not live or has crashed. One started for `bulk` work
  /// stops again at once, so that a feed run does not push out the entities in use.
  entity_outcome call(slot& of, turn& turn, bool bulk);

  /// Without a commit, the entities of the round are ahead of the store, and all are stopped.
  void end_round(bool committed);

  /// Stops the entities that were last used before `cutoff`. Not during a round.
  void stop_idle(instant cutoff);

  bool empty() const { return slots_.empty(); }

 private:
  void report_live();

  actor_runtime& actors_;
  std::size_t max_live_;
  prometheus::Counter& started_;
  prometheus::Counter& crashed_;
  prometheus::Gauge& live_;
  std::unordered_map<std::string, slot> slots_;
  std::size_t started_in_round_ = 0;
  std::size_t reported_live_ = 0;
};

}  // namespace vitrine::cluster
