#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>

namespace vitrine::gateway {

/// A limited amount of something, such as calls in flight, that is refused rather than queued for when it
/// runs out. Any thread may use it, and it must outlive its tickets.
class quota {
 public:
  struct give_back {
    std::uint64_t amount;
    void operator()(quota* from) const;
  };

  /// Holds an amount until it is reset or destroyed. Null if it was refused.
  using ticket = std::unique_ptr<quota, give_back>;

  explicit quota(std::uint64_t limit) : limit_(limit) {}

  ticket take(std::uint64_t amount = 1);

  std::uint64_t in_use() const;

  /// False if tickets were still out after `timeout`.
  bool wait_until_unused(std::chrono::milliseconds timeout);

 private:
  const std::uint64_t limit_;
  mutable std::mutex mutex_;
  std::condition_variable unused_;
  std::uint64_t in_use_ = 0;
};

}  // namespace vitrine::gateway
