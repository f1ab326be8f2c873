#pragma once

#include <map>

#include "cluster/platform/platform.hpp"
#include "cluster/store/keys.hpp"

namespace vitrine::cluster {

/// Wakes those who wait for an owner's entities of one kind to publish a change. A wake-up is a hint:
/// register, then read, and read again when woken. Any thread may call it.
class watchers {
 public:
  /// Calls `wake`, which must be brief, once. Returns false, and never calls it, after `close`.
  bool watch(std::string_view owner, table states, task wake) {
    const std::lock_guard lock(mutex_);
    if (!closed_)
      waiting_[row_key(owner, states)].push_back(std::move(wake));
    return !closed_;
  }

  void notify(std::string_view owner, table states) {
    std::unique_lock lock(mutex_);
    const auto woken = waiting_.extract(row_key(owner, states));
    lock.unlock();
    if (woken)
      for (const auto& wake : woken.mapped())
        wake();
  }

  /// Wakes everyone, so that no call keeps a stopping node waiting.
  void close() {
    std::unique_lock lock(mutex_);
    closed_ = true;
    const auto woken = std::exchange(waiting_, {});
    lock.unlock();
    for (const auto& [subject, all] : woken)
      for (const auto& wake : all)
        wake();
  }

 private:
  std::mutex mutex_;
  std::map<std::string, std::vector<task>> waiting_;
  bool closed_ = false;
};

}  // namespace vitrine::cluster
