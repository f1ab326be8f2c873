#include "actors/gateway/server.hpp"

#include <limits>

#include <spdlog/spdlog.h>

#include "actors/gateway/front_desk.hpp"
#include "actors/gateway/listener.hpp"
#include "cluster/platform/platform.hpp"

namespace vitrine::gateway {
namespace {

/// Counts the tasks that it passes on, so that a shutdown can wait until none can touch a route's objects.
class counted_executor final : public cluster::executor {
 public:
  explicit counted_executor(cluster::executor& inner) : inner_(inner) {}

  void post(cluster::task work) override {
    inner_.post([ticket = std::make_shared<quota::ticket>(tasks_.take()), work = std::move(work)]() mutable {
      std::exchange(work, nullptr)();
      ticket->reset();
    });
  }

  void wait_until_idle() {
    while (!tasks_.wait_until_unused(std::chrono::seconds(10)))
      spdlog::warn("Still waiting for an upload or export to let go before stopping");
  }

 private:
  cluster::executor& inner_;
  quota tasks_{std::numeric_limits<std::uint64_t>::max()};
};

response readiness_response(const readiness& state) {
  auto answer =
      state.ready ? response{.content_type = "application/json", .body = R"({"ready":true})"}
                  : problem_response({errc::unavailable, "The node is not ready to serve", "Retry shortly"});
  answer.body.erase(answer.body.rfind('}'));
  if (!state.ready)
    answer.body += R"(,"ready":false)";
  const auto members = state.details.find('"');
  answer.body += members == std::string::npos ? "}" : "," + state.details.substr(members);
  answer.body += '\n';
  return answer;
}

}  // namespace

struct server::parts {
  parts(config::http_settings given, services used) : settings(std::move(given)), uses(std::move(used)) {}

  const config::http_settings settings;
  const services uses;
  counted_executor workers{uses.workers};
  quota connections{settings.max_connections};
  std::optional<front_desk> desk;
  std::unique_ptr<listener> sockets;
  std::uint16_t port = 0;
  std::string url;

  response health(const call& /*request*/) const {
    return {.content_type = "application/json", .body = "{\"alive\":true}\n"};
  }

  response ready(const call& /*request*/) {
    auto state = uses.check_ready ? uses.check_ready() : readiness{};
    state.ready = state.ready && !desk->closed();
    return readiness_response(state);
  }

  response metrics(const call& /*request*/) {
    const auto show = [&](const char* name, const char* help, const quota& used) {
      uses.metrics.gauge(name, help).Set(static_cast<double>(used.in_use()));
    };
    show("vitrine_http_connections", "Open connections.", connections);
    show("vitrine_http_calls_in_flight", "Calls being served.", desk->calls());
    show("vitrine_http_uploads_in_flight", "Files being received.", desk->uploads());
    return {.content_type = "text/plain; version=0.0.4; charset=utf-8", .body = uses.metrics.text()};
  }

  void add_own_routes(std::vector<route>& routes) {
    const auto add = [&](const char* pattern, access rule, const char* summary, auto answer) {
      routes.push_back({.method = "GET",
                        .pattern = pattern,
                        .access = rule,
                        .summary = summary,
                        .handle = immediate(std::bind_front(answer, this)),
                        .always_admitted = true});
    };
    add("/healthz", access::anyone, "Answers while the process is alive.", &parts::health);
    add("/readyz", access::anyone, "Answers 200 while the node can serve, and otherwise 503.", &parts::ready);
    add("/metrics", access::node_operator, "The node's metrics, for Prometheus.", &parts::metrics);
  }
};

server::server(std::unique_ptr<parts> made) : parts_(std::move(made)) {}

server::~server() {
  stop();
}

result<std::unique_ptr<server>> server::start(const config::http_settings& settings, services uses,
                                              std::vector<route> routes) {
  auto made = std::make_unique<parts>(settings, std::move(uses));
  made->add_own_routes(routes);
  auto table = VITRINE_TRY(route_table::make(std::move(routes)));
  auto& desk = made->desk.emplace(made->settings, made->uses, std::move(table));
  made->sockets = VITRINE_TRY(listener::open(made->settings, desk, made->workers, made->connections));
  made->port = made->sockets->port();
  made->url = made->sockets->url();
  return std::unique_ptr<server>(new server(std::move(made)));
}

std::uint16_t server::port() const {
  return parts_->port;
}

std::string server::url() const {
  return parts_->url;
}

void server::refuse_new_calls() {
  parts_->desk->close();
}

void server::stop() {
  if (!parts_->sockets)
    return;
  refuse_new_calls();
  auto& calls = parts_->desk->calls();
  if (!calls.wait_until_unused(std::chrono::milliseconds(parts_->settings.shutdown_timeout_ms)))
    spdlog::warn("Closing {} calls that outlasted http.shutdown_timeout_ms", calls.in_use());
  parts_->sockets.reset();
  parts_->workers.wait_until_idle();
}

}  // namespace vitrine::gateway
