#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <utility>

#include <boost/asio/post.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/asio/use_awaitable.hpp>

#include "actors/gateway/channel.hpp"

namespace vitrine::gateway {

/// What a connection sleeps on while another thread works for it.
struct doorbell {
  /// Never expires: cancelling it is the ring.
  asio::steady_timer timer;
  /// The server is stopping, so nothing more is waited for.
  bool abandoned = false;
};

/// Carries one value from any thread to a connection's coroutine. Copies share it. The giver may outlive the
/// connection, and the server.
template <class T>
class handoff {
 public:
  void give(T value) const {
    const std::scoped_lock lock(shared_->mutex);
    shared_->value = std::move(value);
    if (shared_->sleeper == nullptr)
      return;
    asio::post(shared_->sleeper->timer.get_executor(), [shared = shared_] {
      if (shared->sleeper != nullptr)
        shared->sleeper->timer.cancel();
    });
  }

  /// Empty if the wait was abandoned.
  task<std::optional<T>> take(doorbell& bell) const {
    boost::system::error_code rung;
    while (must_sleep(bell))
      co_await bell.timer.async_wait(asio::redirect_error(asio::use_awaitable, rung));
    const std::scoped_lock lock(shared_->mutex);
    co_return std::move(shared_->value);
  }

 private:
  struct state {
    std::mutex mutex;
    std::optional<T> value;
    /// Written only on the connection's thread, which may therefore read it without the lock.
    doorbell* sleeper = nullptr;
  };

  bool must_sleep(doorbell& bell) const {
    const std::scoped_lock lock(shared_->mutex);
    shared_->sleeper = shared_->value || bell.abandoned ? nullptr : &bell;
    return shared_->sleeper != nullptr;
  }

  std::shared_ptr<state> shared_ = std::make_shared<state>();
};

}  // namespace vitrine::gateway
