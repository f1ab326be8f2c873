#include "actors/gateway/quota.hpp"

namespace vitrine::gateway {

void quota::give_back::operator()(quota* from) const {
  const std::scoped_lock lock(from->mutex_);
  from->in_use_ -= amount;
  if (from->in_use_ == 0)
    from->unused_.notify_all();
}

quota::ticket quota::take(std::uint64_t amount) {
  const std::scoped_lock lock(mutex_);
  if (amount > limit_ - in_use_)
    return nullptr;
  in_use_ += amount;
  return {this, give_back{amount}};
}

std::uint64_t quota::in_use() const {
  const std::scoped_lock lock(mutex_);
  return in_use_;
}

bool quota::wait_until_unused(std::chrono::milliseconds timeout) {
  std::unique_lock lock(mutex_);
  return unused_.wait_for(lock, timeout, [this] { return in_use_ == 0; });
}

}  // namespace vitrine::gateway
