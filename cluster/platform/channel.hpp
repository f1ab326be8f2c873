#pragma once

#include <deque>
#include <memory>

#include "cluster/platform/platform.hpp"

namespace vitrine::cluster {

/// Hands values to a thread that may block, such as a job's. Copies share one queue, and the consumer bounds
/// it by how much work it starts.
template <class T>
class channel {
 public:
  explicit channel(waiter& waiter) : waiter_(&waiter) {}

  void push(T value) const {
    const std::lock_guard lock(shared_->mutex);
    shared_->values.push_back(std::move(value));
    shared_->changed.notify_one();
  }

  /// Blocks until there is a value.
  T pop() const {
    std::unique_lock lock(shared_->mutex);
    while (shared_->values.empty())
      waiter_->wait(lock, shared_->changed);
    T value = std::move(shared_->values.front());
    shared_->values.pop_front();
    return value;
  }

  /// A callback that pushes its argument.
  auto sender() const {
    return [self = *this](T value) { self.push(std::move(value)); };
  }

 private:
  struct shared {
    std::mutex mutex;
    std::condition_variable changed;
    std::deque<T> values;
  };

  waiter* waiter_;
  std::shared_ptr<shared> shared_ = std::make_shared<shared>();
};

/// Runs `work`, turning an exception into `errc::internal`.
status guarded(const std::function<status()>& work);

/// Calls `work(index)` for each index below `count`, on up to `platform.cores` threads, this one included.
/// Starts no more after an error, and returns one once all have ended.
status in_parallel(const platform& platform, std::size_t count,
                   const std::function<status(std::size_t)>& work);

}  // namespace vitrine::cluster
