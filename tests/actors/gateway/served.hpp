#pragma once

#include <future>
#include <memory>
#include <string>
#include <vector>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "actors/gateway/server.hpp"
#include "cluster/platform/machine.hpp"
#include "cluster/platform/metrics.hpp"
#include "tests/actors/gateway/wire_client.hpp"
#include "tests/support/results.hpp"

namespace vitrine::test {

/// The line and headers of a request. `line` is such as "GET /a", and each of `headers` ends in CRLF.
inline std::string http_head(std::string_view line, std::string_view headers = {},
                             std::string_view key = "operator") {
  return fmt::format("{} HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {}\r\n{}\r\n", line, key, headers);
}

inline std::string length_header(std::size_t bytes) {
  return fmt::format("Content-Length: {}\r\n", bytes);
}

inline std::string http_request(std::string_view line, std::string_view body, std::string headers = {}) {
  return http_head(line, headers.append(length_header(body.size()))).append(body);
}

inline std::string http_chunk(std::string_view bytes) {
  return fmt::format("{:x}\r\n{}\r\n", bytes.size(), bytes);
}

constexpr const char* chunked_header = "Transfer-Encoding: chunked\r\n";

/// A gateway on loopback. Its secrets are "operator", and the scopes "admin", "read" and "feed" (for
/// shop/ar).
class Served : public testing::Test {
 protected:
  Served() {
    settings.listen = "127.0.0.1:0";
    settings.threads = 2;
    add("POST", "/echo", gateway::immediate([](const gateway::call& request) {
          return gateway::response{.body = request.body};
        }));
    add("POST", "/held",
        [this](const gateway::call&, const gateway::responder& reply) { held.set_value(reply); });
  }

  /// The route takes a body unless it is a GET.
  gateway::route& add(std::string method, std::string pattern, gateway::handler handle,
                      gateway::access rule = gateway::access::tenant) {
    const auto body = method == "GET" ? gateway::body_kind::none : gateway::body_kind::json;
    routes.push_back({.method = std::move(method),
                      .pattern = std::move(pattern),
                      .access = rule,
                      .body = body,
                      .handle = std::move(handle)});
    return routes.back();
  }

  result<std::unique_ptr<gateway::server>> try_start() {
    return gateway::server::start(
        settings, {machine.platform().clock, machine.platform().queries, metrics, key_for, check_ready},
        routes);
  }

  /// Starts the server on first use, with the settings and routes given so far.
  std::uint16_t port() {
    if (!server)
      server = must(try_start());
    return server->port();
  }

  wire_answer ask(std::string_view request) { return wire_client(port()).exchange(request); }

  static result<pb::Key> key_for(std::string_view secret) {
    pb::Scope::Value scope = pb::Scope::admin;
    if (secret != gateway::operator_key_id && !pb::Scope::Value_Parse(std::string(secret), &scope))
      return fail(errc::unauthenticated, "The key is unknown");
    auto key = parsed<pb::Key>(R"({"tenant":"acme","catalog":"shop","feed":"ar"})");
    key.set_id(secret == gateway::operator_key_id ? std::string(secret) : "k1");
    key.set_scope(scope);
    return key;
  }

  config::http_settings settings;
  std::vector<gateway::route> routes;
  std::function<gateway::readiness()> check_ready;
  /// The one call to /held, which the test answers.
  std::promise<gateway::responder> held;
  cluster::metrics metrics;
  cluster::machine machine{{}};
  std::unique_ptr<gateway::server> server;
};

}  // namespace vitrine::test
