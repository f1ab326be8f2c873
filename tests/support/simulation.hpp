#pragma once

#include <deque>
#include <map>
#include <random>

#include "cluster/platform/platform.hpp"
#include "tests/support/faulty_disk.hpp"

namespace vitrine::test {

/// A platform on one thread, with a virtual clock and a disk that can fail. Tasks run only when the test, or
/// code that blocks, steps it, in an order that depends on the seed alone.
class simulation final : private cluster::clock, private cluster::executor, private cluster::waiter {
 public:
  /// 2030-01-01T00:00:00Z.
  static constexpr instant start{std::chrono::seconds(1'893'456'000)};

  /// Seed zero runs tasks in the order they were posted; any other shuffles them.
  explicit simulation(std::uint64_t seed = 0) : seed_(seed), random_(seed) {}

  const cluster::platform& platform() const { return platform_; }
  faulty_disk& disk() { return disk_; }

  instant now() override { return now_ += duration{1}; }

  /// Runs tasks, and alarms that are due, until there are none.
  void settle();

  /// Lets `time` pass, ringing each alarm at its moment.
  void advance(duration time);

  /// Moves the clock at once, as if the machine had slept, then settles.
  void jump(duration time);

  /// Runs `action` just before the `steps`th task from now, even in the middle of a blocking call.
  void after_steps(std::size_t steps, cluster::task action) {
    interruption_ = {steps_ + steps, std::move(action)};
  }

  std::size_t steps() const { return steps_; }

 private:
  void call_at(instant due, cluster::task alarm) override { alarms_.emplace(due, std::move(alarm)); }
  void post(cluster::task work) override { tasks_.push_back(std::move(work)); }
  void wait(std::unique_lock<std::mutex>& lock, std::condition_variable& changed) override;

  /// False if nothing is ready.
  bool step();

  std::uint64_t seed_;
  std::mt19937_64 random_;
  instant now_ = start;
  std::deque<cluster::task> tasks_;
  std::multimap<instant, cluster::task> alarms_;
  std::size_t steps_ = 0;
  std::pair<std::size_t, cluster::task> interruption_;
  /// Alarms rung in a row for blocked code with no task to run.
  std::size_t idle_waits_ = 0;
  faulty_disk disk_;
  cluster::platform platform_{*this, disk_, *this, *this, *this, *this, *this, *this, *this, *this, 2};
};

}  // namespace vitrine::test
