#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "actors/gateway/route.hpp"
#include "config/settings.hpp"

namespace vitrine::cluster {
class clock;
class metrics;
}  // namespace vitrine::cluster

namespace vitrine::gateway {

/// The id in the operator's `pb::Key`. No stored key can have it.
constexpr std::string_view operator_key_id = "operator";

struct readiness {
  bool ready = true;
  /// A JSON object whose members /readyz shows beside "ready", or empty.
  std::string details{};
};

/// What the gateway uses. All of it must outlive the gateway. Callbacks run on socket threads and must not
/// block.
struct services {
  cluster::clock& clock;
  /// Real threads, for upload sinks and streamed answers.
  cluster::executor& workers;
  cluster::metrics& metrics;
  /// The key that a secret belongs to. See `keyring`.
  std::function<result<pb::Key>(std::string_view secret)> authenticate{};
  std::function<readiness()> check_ready{};
};

/// A node's HTTP server: the routes it is given, plus /healthz, /readyz and /metrics.
class server {
 public:
  /// Listens, and serves on threads of its own.
  static result<std::unique_ptr<server>> start(const config::http_settings& settings, services uses,
                                               std::vector<route> routes);

  /// Calls `stop`.
  ~server();
  server(const server&) = delete;
  server& operator=(const server&) = delete;

  std::uint16_t port() const;
  /// Such as "http://127.0.0.1:8080", with the port that was really bound.
  std::string url() const;

  /// From now on new calls get 503, and so does /readyz. Calls in flight go on.
  void refuse_new_calls();

  /// Refuses new calls, waits up to `http.shutdown_timeout_ms` for those in flight, and closes every
  /// connection. Afterwards no sink or producer is running, and answering a leftover `responder` does
  /// nothing.
  void stop();

 private:
  struct parts;
  explicit server(std::unique_ptr<parts> made);

  std::unique_ptr<parts> parts_;
};

}  // namespace vitrine::gateway
