#pragma once

#include "cluster/runtime/entity.hpp"
#include "cluster/runtime/jobs.hpp"
#include "cluster/store/data_folder.hpp"

namespace vitrine::cluster {

/// The shards of one node, with their log, store and effects. It knows no kind of entity but those it is
/// given.
class engine {
 public:
  /// Puts something between the router and the shards, such as a network.
  using network = std::function<std::unique_ptr<transport>(transport& shards)>;

  /// Claims `settings.data` and recovers what the log holds. Shards then take requests, but nothing they have
  /// committed to do (messages, timers, jobs) is done before `start`.
  static result<std::unique_ptr<engine>> open(const platform& platform, config::settings settings,
                                              std::vector<kind_definition> kinds,
                                              const network& between = {});

  /// Like `stop`, but without the flush: the next start reads more of the log.
  ~engine();

  const cluster::services& services() const;
  const kind_registry& kinds() const;
  const data_folder& folder() const;

  /// Call it once, before other threads use the engine.
  status start(std::vector<job_definition> jobs);

  /// Stops the jobs, refuses new requests, waits for those in flight, and flushes the store.
  status stop();

  /// Fails when the node can take no writes.
  status health() const;

  /// Whether jobs may call other hosts. The choice is kept in the data folder.
  bool outside_effects() const;
  status set_outside_effects(bool on);

  // For replay, on an engine that is not started and is given nothing else to do. Both block.

  /// Runs the requests of `logged` again, at its time and under `control`, and returns the entry they made
  /// and the reply to each command.
  result<std::pair<pb::Entry, pb::Response>> rerun(pb::Entry logged,
                                                   std::shared_ptr<const control_state> control);

  /// Stores writes without running or logging anything. Call `end_restore` after the last.
  status restore(const pb::Entry& writes);
  status end_restore();

 private:
  struct parts;
  explicit engine(std::unique_ptr<parts> opened);

  std::unique_ptr<parts> parts_;
};

/// Fails unless `entry` comes straight after `last_sequence` on its shard.
status check_no_gap(const pb::Entry& entry, std::uint64_t last_sequence);

}  // namespace vitrine::cluster
