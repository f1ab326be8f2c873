#pragma once

#include <array>
#include <chrono>
#include <memory>
#include <span>
#include <string_view>
#include <utility>

#include <boost/asio/awaitable.hpp>
#include <boost/asio/ip/tcp.hpp>

#include "config/settings.hpp"
#include "messages/error.hpp"

namespace boost::asio::ssl {
class context;
}

namespace vitrine::gateway {

namespace asio = boost::asio;

template <class T>
using task = asio::awaitable<T>;

using tls_context = std::shared_ptr<asio::ssl::context>;

/// Loads the certificate and key. Null if the settings name none.
result<tls_context> load_tls(const config::http_settings& settings);

/// The bytes of one connection, with or without TLS, and the time that its client may keep us waiting. It
/// belongs to one thread.
class channel {
 public:
  using steady = std::chrono::steady_clock;

  channel(asio::ip::tcp::socket socket, const tls_context& tls);
  ~channel();
  channel(const channel&) = delete;
  channel& operator=(const channel&) = delete;

  /// From now on, reads and writes may wait for `timeout_ms` in all. With a rate, each byte wins back its
  /// share of a second, up to that total: a steady client never runs out, and one that trickles does.
  void allow(std::uint64_t timeout_ms, std::uint64_t min_bytes_per_second = 0);

  /// Fails the read or write in progress if its time is up. To be called regularly.
  void check_deadline(steady::time_point now);
  bool timed_out() const { return patience_ <= steady::duration::zero(); }

  task<bool> handshake();
  /// Zero means that the client closed, failed or timed out.
  task<std::size_t> read_some(std::span<char> room);
  task<bool> write(std::string_view first, std::string_view second = {}, std::string_view third = {});

  /// Ends our side, then discards what the client still sends until it ends its own or pauses. Closing with
  /// unread bytes would reset the connection, and the client would lose the answer.
  task<void> finish();

  /// Closes with a reset, which no client takes for the end of a body.
  void abort();
  void close();

 private:
  struct tls_stream;

  void begin_wait();
  void end_wait(std::size_t bytes_moved);

  asio::ip::tcp::socket socket_;
  std::unique_ptr<tls_stream> tls_;
  steady::duration max_patience_{};
  steady::duration patience_{};
  std::uint64_t min_bytes_per_second_ = 0;
  steady::time_point deadline_ = steady::time_point::max();
};

}  // namespace vitrine::gateway
