#pragma once

#include <stop_token>

#include "cluster/platform/gate.hpp"
#include "cluster/runtime/services.hpp"

namespace vitrine::cluster {

/// One attempt at a job that an entity started with `turn::start_job`.
struct job {
  /// The entity's address, with the job's body.
  const pb::Command& origin;
  /// Requested when the entity ends or restarts the job, and when the node stops.
  std::stop_token stop;

  /// Fails once a stop is requested. Long work calls it often.
  status proceed() const {
    return stop.stop_requested() ? fail(errc::unavailable, "The job was stopped") : status{};
  }
};

/// Work too long or too impure for `apply`. It runs on a thread that may block, reports back with commands,
/// and is run again, after a back-off, for as long as its entity has not ended it. So it must be safe to
/// repeat.
struct job_definition {
  std::string name;
  /// It talks to other hosts, and so waits while outside effects are off.
  bool outside = false;
  std::function<status(const job&)> run;
};

/// Runs the jobs that shards have committed. Attempts at one job never overlap. Any thread may call it.
class job_runner {
 public:
  job_runner(const services& services, std::vector<job_definition> definitions, bool outside_allowed);
  ~job_runner();

  /// Nothing runs before this.
  void start();

  /// Stops every attempt and waits for it.
  void stop();

  /// A row of `shard_rows::jobs` was written or, with an empty value, erased. `key` leaves out the table.
  status row_changed(shard_id shard, std::string_view key, std::string_view value);

  void allow_outside(bool allowed);

 private:
  using job_id = std::pair<shard_id, std::string>;
  struct slot {
    const job_definition* definition = nullptr;
    /// Absent once the entity has ended the job.
    std::optional<pb::Command> wanted;
    /// Present during an attempt.
    std::optional<std::stop_source> attempt;
    unsigned failures = 0;
  };

  /// Starts, or forgets, the job if no attempt is under way. Needs the lock.
  void settle(const job_id& id);
  void settle_all();
  void attempt(const job_id& id, const job_definition& definition, const job& one);

  const services& services_;
  std::vector<job_definition> definitions_;
  prometheus::Counter& failed_;
  std::mutex mutex_;
  std::map<job_id, slot> jobs_;
  bool outside_allowed_;
  bool running_ = false;
  gate gate_;
};

}  // namespace vitrine::cluster
