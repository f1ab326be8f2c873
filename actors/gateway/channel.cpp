#include "actors/gateway/channel.hpp"

#include <algorithm>

#include <boost/asio/redirect_error.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <fmt/format.h>

namespace vitrine::gateway {
namespace {

using boost::system::error_code;

constexpr std::chrono::seconds max_linger_pause{2};
constexpr std::size_t linger_read_bytes = 32 * config::kib;

auto into(error_code& failure) {
  return asio::redirect_error(asio::use_awaitable, failure);
}

}  // namespace

result<tls_context> load_tls(const config::http_settings& settings) {
  if (settings.tls_certificate.empty() && settings.tls_key.empty())
    return nullptr;
  auto context = std::make_shared<asio::ssl::context>(asio::ssl::context::tls_server);
  auto* native = context->native_handle();
  SSL_CTX_set_min_proto_version(native, TLS1_2_VERSION);
  SSL_CTX_set_options(native, SSL_OP_NO_RENEGOTIATION);
  SSL_CTX_set_cipher_list(native, "ECDHE+AESGCM:ECDHE+CHACHA20");
  // OpenSSL would otherwise ask for a passphrase on the terminal.
  SSL_CTX_set_default_passwd_cb(native, [](char*, int, int, void*) { return 0; });
  if (SSL_CTX_use_certificate_chain_file(native, settings.tls_certificate.c_str()) != 1)
    return fail(errc::invalid,
                fmt::format("Cannot load http.tls_certificate from {}", settings.tls_certificate.string()),
                "Name a readable PEM file");
  if (SSL_CTX_use_PrivateKey_file(native, settings.tls_key.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(native) != 1)
    return fail(errc::invalid, fmt::format("Cannot load http.tls_key from {}", settings.tls_key.string()),
                "Name a readable PEM file that holds the certificate's key, without a passphrase");
  return context;
}

struct channel::tls_stream : asio::ssl::stream<asio::ip::tcp::socket&> {
  using stream::stream;
};

channel::channel(asio::ip::tcp::socket socket, const tls_context& tls) : socket_(std::move(socket)) {
  error_code ignored;
  std::ignore = socket_.set_option(asio::ip::tcp::no_delay(true), ignored);
  if (tls)
    tls_ = std::make_unique<tls_stream>(socket_, *tls);
}

channel::~channel() = default;

void channel::allow(std::uint64_t timeout_ms, std::uint64_t min_bytes_per_second) {
  patience_ = max_patience_ = std::chrono::milliseconds(timeout_ms);
  min_bytes_per_second_ = min_bytes_per_second;
}

void channel::begin_wait() {
  deadline_ = steady::now() + patience_;
}

void channel::end_wait(std::size_t bytes_moved) {
  patience_ = std::exchange(deadline_, steady::time_point::max()) - steady::now();
  if (min_bytes_per_second_ != 0) {
    const auto earned = std::chrono::microseconds(bytes_moved * std::micro::den / min_bytes_per_second_);
    patience_ = std::min(max_patience_, patience_ + earned);
  }
}

void channel::check_deadline(steady::time_point now) {
  if (error_code ignored; now >= deadline_)
    std::ignore = socket_.cancel(ignored);
}

task<bool> channel::handshake() {
  if (!tls_)
    co_return true;
  error_code failure;
  begin_wait();
  co_await tls_->async_handshake(asio::ssl::stream_base::server, into(failure));
  end_wait(0);
  co_return !failure;
}

task<std::size_t> channel::read_some(std::span<char> room) {
  if (timed_out())
    co_return 0;
  const asio::mutable_buffer buffer(room.data(), room.size());
  error_code failure;
  begin_wait();
  const auto size = co_await (tls_ ? tls_->async_read_some(buffer, into(failure))
                                   : socket_.async_read_some(buffer, into(failure)));
  end_wait(size);
  co_return size;
}

task<bool> channel::write(std::string_view first, std::string_view second, std::string_view third) {
  std::array<asio::const_buffer, 3> pieces{asio::buffer(first), asio::buffer(second), asio::buffer(third)};
  error_code failure;
  while (asio::buffer_size(pieces) > 0) {
    if (failure || timed_out())
      co_return false;
    begin_wait();
    auto size = co_await (tls_ ? tls_->async_write_some(pieces, into(failure))
                               : socket_.async_write_some(pieces, into(failure)));
    end_wait(size);
    for (auto& piece : pieces) {
      const auto sent = std::min(size, piece.size());
      piece += sent;
      size -= sent;
    }
  }
  co_return true;
}

task<void> channel::finish() {
  error_code failure;
  const auto end = steady::now() + patience_;
  if (tls_) {
    // Sends close_notify without waiting for the client's.
    SSL_set_shutdown(tls_->native_handle(), SSL_RECEIVED_SHUTDOWN);
    deadline_ = end;
    co_await tls_->async_shutdown(into(failure));
  }
  std::ignore = socket_.shutdown(asio::socket_base::shutdown_send, failure);
  std::vector<char> discarded(linger_read_bytes);
  for (auto now = steady::now(); !failure && now < end; now = steady::now()) {
    deadline_ = std::min(end, now + max_linger_pause);
    co_await socket_.async_read_some(asio::mutable_buffer(discarded.data(), discarded.size()), into(failure));
  }
}

void channel::abort() {
  error_code ignored;
  std::ignore = socket_.set_option(asio::socket_base::linger(true, 0), ignored);
  close();
}

void channel::close() {
  error_code ignored;
  std::ignore = socket_.close(ignored);
}

}  // namespace vitrine::gateway
