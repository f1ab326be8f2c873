#pragma once

#include <deque>

#include "cluster/runtime/round.hpp"
#include "cluster/runtime/services.hpp"
#include "cluster/runtime/strand.hpp"
#include "cluster/store/message_log.hpp"

namespace vitrine::cluster {

/// The actor that commits one shard's writes. It works in rounds, one at a time: take what is queued, load
/// the entities, apply, append to the log, install in the store, answer. Nothing is readable before it is
/// durable.
class shard {
 public:
  /// What all shards of a node share.
  struct surroundings {
    const cluster::services& services;
    const kind_registry& kinds;
    actor_runtime& actors;
    message_log& log;
    store& rows;
    /// Called on a storage thread with each entry once it is installed, before anyone is answered.
    std::function<status(const pb::Entry&)> on_installed;
  };

  /// Told the entry that a rerun made, which has no writes if it changed nothing, and all its replies.
  using on_rerun = std::function<void(result<std::pair<pb::Entry, pb::Response>>)>;

  shard(shard_id id, pb::ShardState state, const surroundings& around);
  ~shard();

  /// Any thread may call it. A full queue is `errc::overloaded`.
  void submit(pb::Request request, on_response done);

  /// Runs the requests of a logged entry again as one round, at its time and under `control`. The shard must
  /// have nothing else to do.
  void rerun(pb::Entry logged, std::shared_ptr<const control_state> control, on_rerun done);

 private:
  void take_queued();
  void begin(std::vector<pending_request> requests, instant now,
             std::shared_ptr<const control_state> control);
  void apply(std::vector<std::string> rows);
  void install(std::uint64_t segment, unsigned failures);
  void finish(const status& outcome);
  void answer(const status& outcome);
  void sweep_idle();

  shard_id id_;
  const surroundings& around_;
  pb::ShardState state_;
  entity_host entities_;
  prometheus::Counter& commands_;

  /// Requests submitted and not yet answered.
  std::atomic<std::size_t> admitted_ = 0;
  std::deque<pending_request> queue_;
  std::optional<round> round_;
  bool dry_run_ = false;
  on_rerun rerun_done_;
  /// Why a logged entry is not installed yet. Until it is, the shard takes no writes.
  std::optional<error> stalled_;
  bool sweep_armed_ = false;
  strand strand_;
};

}  // namespace vitrine::cluster
