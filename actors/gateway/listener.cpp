#include "actors/gateway/listener.hpp"

#include <algorithm>
#include <deque>
#include <thread>
#include <unordered_set>

#include <absl/cleanup/cleanup.h>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/io_context.hpp>
#include <pthread.h>
#include <spdlog/spdlog.h>
#include <sys/resource.h>

#include "actors/gateway/connection.hpp"
#include "config/address.hpp"

namespace vitrine::gateway {
namespace {

using asio::ip::tcp;
using std::chrono::milliseconds;

/// Connections past the limit that are still told why, or given their health check.
constexpr std::uint64_t max_surplus_connections = 128;
constexpr milliseconds accept_retry_pause{100};

void log_escaped_exception(const std::exception_ptr& thrown) {
  try {
    if (thrown)
      std::rethrow_exception(thrown);
  } catch (const std::exception& fault) {
    spdlog::error("A connection was dropped after an unexpected fault: {}", fault.what());
  }
}

/// The usual soft limit of 1,024 files is below `http.max_connections`.
void raise_open_file_limit() {
  if (rlimit files{}; ::getrlimit(RLIMIT_NOFILE, &files) == 0) {
    files.rlim_cur = files.rlim_max;
    ::setrlimit(RLIMIT_NOFILE, &files);
  }
}

/// Sweeping for deadlines spares every read and write a timer of its own.
milliseconds sweep_period(const config::http_settings& settings) {
  const auto shortest =
      std::min({settings.header_timeout_ms, settings.body_timeout_ms, settings.idle_timeout_ms});
  return milliseconds(std::clamp<std::uint64_t>(shortest / 8, 1, 500));
}

/// One thread and the connections that it alone touches.
class socket_thread {
 public:
  explicit socket_thread(const connection_context& context) : context_(context) {
    asio::co_spawn(io_, sweep(), log_escaped_exception);
    thread_ = std::thread([this] {
      ::pthread_setname_np(::pthread_self(), "http");
      io_.run();
    });
  }

  asio::io_context& io() { return io_; }

  /// Any thread may call it. `socket` must belong to `io()`.
  void adopt(tcp::socket socket, quota::ticket place, bool surplus) {
    asio::co_spawn(io_, serve(std::move(socket), std::move(place), surplus), log_escaped_exception);
  }

  void stop() {
    asio::post(io_, [this] {
      stopped_ = true;
      sweep_timer_.cancel();
      for (auto* client : open_)
        client->abandon();
    });
    thread_.join();
  }

 private:
  task<void> serve(tcp::socket socket, [[maybe_unused]] quota::ticket place, bool surplus) {
    if (stopped_)
      co_return;
    connection client(std::move(socket), context_, surplus);
    open_.insert(&client);
    const absl::Cleanup forget = [&] { open_.erase(&client); };
    co_await client.serve();
  }

  task<void> sweep() {
    for (boost::system::error_code cancelled; !stopped_;) {
      const auto now = channel::steady::now();
      for (auto* client : open_)
        client->check_deadline(now);
      sweep_timer_.expires_after(sweep_period(context_.settings));
      co_await sweep_timer_.async_wait(asio::redirect_error(asio::use_awaitable, cancelled));
    }
  }

  const connection_context& context_;
  asio::io_context io_{1};
  asio::steady_timer sweep_timer_{io_};
  std::unordered_set<connection*> open_;
  bool stopped_ = false;
  std::thread thread_;
};

class tcp_listener final : public listener {
 public:
  tcp_listener(connection_context context, quota& connections)
      : context_(std::move(context)), connections_(connections) {
    const auto wanted = context_.settings.threads;
    do
      threads_.emplace_back(context_);
    while (threads_.size() < (wanted == 0 ? std::thread::hardware_concurrency() : wanted));
    acceptor_.emplace(threads_.front().io());
  }

  /// The first thread accepts, so once it has ended no other is handed a connection.
  // NOLINTNEXTLINE(bugprone-exception-escape): threads that cannot be stopped must end the process.
  ~tcp_listener() override {
    asio::post(threads_.front().io(), [this] { acceptor_->close(); });
    for (auto& thread : threads_)
      thread.stop();
  }

  status listen() {
    const auto& text = context_.settings.listen;
    const auto address = VITRINE_TRY(config::parse_address(text));
    try {
      tcp::resolver resolver(threads_.front().io());
      const tcp::endpoint wanted =
          *resolver.resolve(address.host, std::to_string(address.port), tcp::resolver::passive).begin();
      acceptor_.emplace(threads_.front().io(), wanted);
      bound_ = acceptor_->local_endpoint();
    } catch (const boost::system::system_error& failure) {
      acceptor_.emplace(threads_.front().io());
      return fail(errc::unavailable, fmt::format("Cannot listen on {}: {}", text, failure.code().message()),
                  "Choose another address with --listen, or stop the program that holds this one");
    }
    asio::co_spawn(threads_.front().io(), accept(), log_escaped_exception);
    return {};
  }

  std::uint16_t port() const override { return bound_.port(); }

  std::string url() const override {
    const auto host = bound_.address().to_string();
    return fmt::format("{}://{}:{}", context_.tls ? "https" : "http",
                       bound_.address().is_v6() ? "[" + host + "]" : host, port());
  }

 private:
  task<void> accept() {
    for (std::size_t turn = 0; acceptor_->is_open(); ++turn) {
      auto& thread = threads_[turn % threads_.size()];
      tcp::socket socket(thread.io());
      boost::system::error_code failure;
      co_await acceptor_->async_accept(socket, asio::redirect_error(asio::use_awaitable, failure));
      if (!failure) {
        if (auto place = connections_.take())
          thread.adopt(std::move(socket), std::move(place), /*surplus=*/false);
        else if (auto spare = surplus_.take())
          thread.adopt(std::move(socket), std::move(spare), /*surplus=*/true);
      } else if (acceptor_->is_open()) {
        spdlog::warn("Cannot accept a connection: {}", failure.message());
        asio::steady_timer pause(threads_.front().io(), accept_retry_pause);
        co_await pause.async_wait(asio::use_awaitable);
      }
    }
  }

  const connection_context context_;
  quota& connections_;
  quota surplus_{max_surplus_connections};
  std::deque<socket_thread> threads_;
  std::optional<tcp::acceptor> acceptor_;
  tcp::endpoint bound_;
};

}  // namespace

result<std::unique_ptr<listener>> listener::open(const config::http_settings& settings, front_desk& desk,
                                                 cluster::executor& workers, quota& connections) {
  raise_open_file_limit();
  auto tls = VITRINE_TRY(load_tls(settings));
  auto made = std::make_unique<tcp_listener>(connection_context{settings, desk, workers, std::move(tls)},
                                             connections);
  VITRINE_TRY(made->listen());
  return made;
}

}  // namespace vitrine::gateway
