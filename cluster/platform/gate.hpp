#pragma once

#include <memory>

#include "cluster/platform/platform.hpp"

namespace vitrine::cluster {

/// Lets an object hand out callbacks that may outlive it: once the gate is closed, they do nothing.
class gate {
 public:
  explicit gate(waiter& waiter) : waiter_(waiter) {}
  ~gate() { close(); }
  gate(const gate&) = delete;
  gate& operator=(const gate&) = delete;

  template <class Callback>
  auto guard(Callback callback) const {
    return [shared = shared_, callback = std::move(callback)](auto... arguments) mutable {
      if (const visit inside(*shared); inside.admitted)
        callback(std::move(arguments)...);
    };
  }

  /// Waits for the callbacks that are running.
  void close() {
    std::unique_lock lock(shared_->mutex);
    shared_->closed = true;
    while (shared_->running != 0)
      waiter_.wait(lock, shared_->changed);
  }

 private:
  struct state {
    std::mutex mutex;
    std::condition_variable changed;
    std::size_t running = 0;
    bool closed = false;
  };

  struct visit {
    explicit visit(state& of) : shared(of) {
      const std::lock_guard lock(shared.mutex);
      admitted = !shared.closed;
      shared.running += admitted ? 1 : 0;
    }
    ~visit() {
      const std::lock_guard lock(shared.mutex);
      if (admitted && --shared.running == 0 && shared.closed)
        shared.changed.notify_all();
    }
    state& shared;
    bool admitted = false;
  };

  waiter& waiter_;
  std::shared_ptr<state> shared_ = std::make_shared<state>();
};

}  // namespace vitrine::cluster
