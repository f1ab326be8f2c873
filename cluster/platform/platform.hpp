#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>

#include "cluster/platform/disk.hpp"
#include "messages/time.hpp"

// Everything a node takes from the machine. Tests supply a simulated platform and run the same code on it.

namespace vitrine::cluster {

using task = std::function<void()>;

class executor {
 public:
  virtual ~executor() = default;

  /// Runs `work` later, never within this call. Any thread may call it.
  virtual void post(task work) = 0;
};

class clock {
 public:
  virtual ~clock() = default;

  /// Each call returns a later moment than the one before, so times order what happens on a node.
  virtual instant now() = 0;

  /// Runs `alarm`, which must be brief, once `due` has come. Alarms cannot be cancelled: keep them few.
  virtual void call_at(instant due, task alarm) = 0;
};

class waiter {
 public:
  virtual ~waiter() = default;

  /// Like `changed.wait(lock)`. A simulation runs other work in its place.
  virtual void wait(std::unique_lock<std::mutex>& lock, std::condition_variable& changed) = 0;
};

struct platform {
  cluster::clock& clock;
  cluster::disk& disk;
  cluster::waiter& waiter;
  /// Runs actors. Never blocks.
  executor& actors;
  /// Brief reads and writes of the store.
  executor& storage;
  /// Appends to the message log.
  executor& log;
  /// Long reads for clients: listings, counts and exports.
  executor& queries;
  /// Durable jobs, such as feed runs.
  executor& jobs;
  /// Durable jobs that wait on other hosts.
  executor& outside_jobs;
  /// The parallel parts of a job.
  executor& lanes;
  /// How many lanes a job should use.
  unsigned cores = 1;
};

}  // namespace vitrine::cluster
