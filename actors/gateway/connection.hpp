#pragma once

#include <memory>
#include <optional>

#include "actors/gateway/channel.hpp"
#include "actors/gateway/front_desk.hpp"
#include "actors/gateway/handoff.hpp"
#include "actors/gateway/request_reader.hpp"
#include "actors/gateway/response_head.hpp"

namespace vitrine::gateway {

/// What all connections share.
struct connection_context {
  const config::http_settings& settings;
  front_desk& desk;
  cluster::executor& workers;
  tls_context tls;
};

/// Serves the requests of one client in turn. It belongs to one socket thread.
class connection {
 public:
  /// A `surplus` connection is past the limit: it gets one health check or refusal, and little time.
  connection(asio::ip::tcp::socket socket, const connection_context& context, bool surplus);

  task<void> serve();

  void check_deadline(channel::steady::time_point now) { channel_.check_deadline(now); }

  /// Makes `serve` end soon, whatever it is waiting for.
  void abandon();

 private:
  struct upload;

  /// Says whether the connection can take another request.
  task<bool> serve_request();

  task<response> run_handler(visit& guest);
  task<status> read_whole_body(visit& guest);
  task<response> run_upload(visit& guest);
  task<status> pump(visit& guest, std::shared_ptr<upload> state);
  task<void> ask_for_body();
  task<response> await_answer(handoff<response> answer);
  response failure_response(const error& why) const;

  /// These say whether the whole answer went out. A stream that fails leaves its error in `answer`.
  task<bool> send_whole(const visit& guest, const response& answer);
  task<bool> send_stream(const visit& guest, response& answer);

  template <class Work>
  auto start_on_worker(Work work);
  template <class T>
  task<result<T>> await_worker(handoff<result<T>> outcome);
  /// A route's objects may block as they are destroyed.
  void release_on_worker(std::shared_ptr<void> object);

  std::uint64_t header_timeout_ms() const;
  void allow_body_time();

  const connection_context& context_;
  const bool surplus_;
  doorbell bell_;
  channel channel_;
  request_reader reader_{channel_};

  /// These describe the request being served.
  framing framing_;
  bool head_only_ = false;
  bool expects_continue_ = false;
};

}  // namespace vitrine::gateway
