#include "cluster/platform/machine.hpp"

#include <atomic>
#include <deque>
#include <map>
#include <thread>

#include <pthread.h>
#include <sched.h>

namespace vitrine::cluster {
namespace {

class thread_pool final : public executor {
 public:
  thread_pool(const char* name, std::size_t max_threads) : name_(name), max_threads_(max_threads) {}

  void post(task work) override {
    {
      const std::lock_guard lock(mutex_);
      if (stopping_)
        return;
      tasks_.push_back(std::move(work));
      if (tasks_.size() > idle_ && threads_.size() < max_threads_)
        threads_.emplace_back([this] { serve(); });
    }
    changed_.notify_one();
  }

  void stop() {
    {
      const std::lock_guard lock(mutex_);
      stopping_ = true;
    }
    changed_.notify_all();
    threads_.clear();
  }

 private:
  void serve() {
    ::pthread_setname_np(::pthread_self(), name_);
    std::unique_lock lock(mutex_);
    for (;;) {
      ++idle_;
      changed_.wait(lock, [this] { return stopping_ || !tasks_.empty(); });
      --idle_;
      if (tasks_.empty())
        return;
      auto work = std::move(tasks_.front());
      tasks_.pop_front();
      lock.unlock();
      work();
      work = nullptr;
      lock.lock();
    }
  }

  const char* name_;
  std::size_t max_threads_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<task> tasks_;
  std::size_t idle_ = 0;
  bool stopping_ = false;
  std::vector<std::jthread> threads_;
};

class system_clock final : public clock {
 public:
  instant now() override {
    const auto wall = to_micros(std::chrono::floor<duration>(std::chrono::system_clock::now()));
    auto last = last_.load();
    while (!last_.compare_exchange_weak(last, std::max(wall, last + 1))) {
    }
    return from_micros(std::max(wall, last + 1));
  }

  void call_at(instant due, task alarm) override {
    const std::lock_guard lock(mutex_);
    if (const auto added = alarms_.emplace(due, std::move(alarm)); added == alarms_.begin())
      changed_.notify_one();
  }

  void stop() {
    thread_.request_stop();
    if (thread_.joinable())
      thread_.join();
    alarms_.clear();
  }

 private:
  void ring(const std::stop_token& stop) {
    ::pthread_setname_np(::pthread_self(), "clock");
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, stop, [this] { return !alarms_.empty(); }) && !stop.stop_requested()) {
      // The cap keeps a far date from overflowing the wait's nanoseconds.
      if (const auto due = alarms_.begin()->first, time = now(); due > time) {
        changed_.wait_until(lock, stop, std::min(due, time + std::chrono::hours(1)),
                            [&] { return alarms_.begin()->first < due; });
        continue;
      }
      auto alarm = std::move(alarms_.extract(alarms_.begin()).mapped());
      lock.unlock();
      alarm();
      alarm = nullptr;
      lock.lock();
    }
  }

  std::atomic<std::int64_t> last_ = 0;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::multimap<instant, task> alarms_;
  std::jthread thread_{[this](const std::stop_token& stop) { ring(stop); }};
};

class blocking_waiter final : public waiter {
 public:
  void wait(std::unique_lock<std::mutex>& lock, std::condition_variable& changed) override {
    changed.wait(lock);  // NOLINT(bugprone-spuriously-wake-up-functions): the caller loops.
  }
};

unsigned usable_cores() {
  cpu_set_t allowed;
  return ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

}  // namespace

struct machine::parts {
  std::size_t cores;
  std::size_t max_jobs;
  system_clock clock{};
  blocking_waiter waiter{};
  thread_pool actors{"actors", cores};
  thread_pool storage{"storage", cores + 2};
  thread_pool log{"log", 1};
  thread_pool queries{"queries", cores * 4};
  thread_pool transfers{"transfers", cores * 8};
  thread_pool jobs{"jobs", max_jobs};
  thread_pool outside_jobs{"outside", 32};
  thread_pool lanes{"lanes", cores*(max_jobs + 4)};
  cluster::platform platform{clock,
                             local_disk(),
                             waiter,
                             actors,
                             storage,
                             log,
                             queries,
                             jobs,
                             outside_jobs,
                             lanes,
                             static_cast<unsigned>(cores)};
};

machine::machine(const config::runtime_settings& settings)
    : parts_(new parts{settings.threads != 0 ? settings.threads : usable_cores(), settings.jobs}) {}

machine::~machine() {
  stop();
}

executor& machine::transfers() {
  return parts_->transfers;
}

void machine::stop() {
  parts_->clock.stop();
  for (auto* pool : {&parts_->transfers, &parts_->queries, &parts_->jobs, &parts_->outside_jobs,
                     &parts_->lanes, &parts_->log, &parts_->storage, &parts_->actors})
    pool->stop();
}

const platform& machine::platform() const {
  return parts_->platform;
}

}  // namespace vitrine::cluster
