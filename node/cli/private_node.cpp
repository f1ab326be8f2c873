#include <cerrno>
#include <cstdlib>
#include <future>

#include <fmt/format.h>

#include "actors/gateway/keyring.hpp"
#include "actors/gateway/route_table.hpp"
#include "cluster/platform/machine.hpp"
#include "node/cli/node_client.hpp"
#include "node/cli/process.hpp"
#include "node/features.hpp"

namespace vitrine::cli {
namespace {

constexpr std::size_t copy_buffer_bytes = 512 * config::kib;

result<std::filesystem::path> make_temporary_folder() {
  const auto chosen = environment_value("TMPDIR");
  const std::filesystem::path parent = chosen.empty() ? "/tmp" : chosen;
  auto name = (parent / "vitrine-XXXXXX").string();
  if (mkdtemp(name.data()) == nullptr) {
    const std::error_code why(errno, std::generic_category());
    return fail(errc::io, fmt::format("Cannot make a folder in {}: {}", parent.string(), why.message()),
                "Name another in TMPDIR");
  }
  return name;
}

class private_node final : public node_client {
 public:
  explicit private_node(config::settings settings)
      : settings_(std::move(settings)), machine_(settings_.runtime) {}

  ~private_node() override {
    if (engine_)
      std::ignore = engine_->stop();
    machine_.stop();
    engine_.reset();
    std::ignore = cluster::local_disk().remove(settings_.data);
  }

  status start() {
    outside_ = VITRINE_TRY(outbound::make_client({}));
    features_.emplace(*outside_);
    engine_ = VITRINE_TRY(cluster::engine::open(machine_.platform(), settings_, node::all_kinds()));
    VITRINE_TRY(engine_->set_outside_effects(false));
    VITRINE_TRY(engine_->start(features_->jobs(engine_->services())));
    routes_ = VITRINE_TRY(gateway::route_table::make(features_->routes(*engine_)));
    return {};
  }

  result<std::string> call(const std::string& method, const std::string& target,
                           const std::string& json) override {
    gateway::call request{.method = method, .target = target, .body = json};
    const auto* route = VITRINE_TRY(admit(request));
    return await_answer(std::move(request), route->handle);
  }

  result<std::string> upload(const std::string& target, const upload_body& body) override {
    gateway::call request{.method = "POST", .target = target, .content_length = body.size};
    const auto* route = VITRINE_TRY(admit(request));
    VITRINE_TRY(check_size(*route, body.size.value_or(0)));
    const auto sink = VITRINE_TRY(route->open_upload(request));
    std::string buffer(copy_buffer_bytes, '\0');
    for (std::uint64_t total = 0; const auto count = VITRINE_TRY(body.read(buffer));) {
      VITRINE_TRY(check_size(*route, total += count));
      VITRINE_TRY(sink->write({buffer.data(), count}));
    }
    return await_answer(std::move(request), std::bind_front(&gateway::upload_sink::finish, sink.get()));
  }

 private:
  /// Finds the route, and completes `request` as the gateway would for an admin.
  result<const gateway::route*> admit(gateway::call& request) const {
    auto match = VITRINE_TRY(routes_->match(request.method, request.target));
    if (match.found == nullptr)
      return fail(errc::internal, fmt::format("No route serves {} {}", request.method, request.target));
    request.path = std::move(match.path);
    request.query = VITRINE_TRY(gateway::parse_query(request.target, *match.found));
    request.caller.set_tenant(std::string(gateway::default_tenant));
    request.caller.set_scope(pb::Scope::admin);
    request.arrived = machine_.platform().clock.now();
    return match.found;
  }

  static status check_size(const gateway::route& route, std::uint64_t bytes) {
    if (bytes > route.max_upload_bytes)
      return fail(errc::too_large, fmt::format("The file is over {} bytes", route.max_upload_bytes),
                  "Compress it, or raise feeds.max_file_bytes");
    return {};
  }

  static result<std::string> await_answer(gateway::call request, const gateway::handler& handle) {
    const auto promise = std::make_shared<std::promise<gateway::response>>();
    auto future = promise->get_future();
    const auto shared = std::make_shared<const gateway::call>(std::move(request));
    handle(*shared, {shared, [promise](gateway::response answer) { promise->set_value(std::move(answer)); }});
    auto answer = future.get();
    return body_or_problem(answer.status, std::move(answer.body));
  }

  config::settings settings_;
  cluster::machine machine_;
  std::unique_ptr<outbound::client> outside_;
  std::optional<node::features> features_;
  std::unique_ptr<cluster::engine> engine_;
  std::optional<gateway::route_table> routes_;
};

}  // namespace

result<std::unique_ptr<node_client>> make_private_node(config::settings settings) {
  settings.data = VITRINE_TRY(make_temporary_folder());
  // The reserve protects a store that is meant to last.
  settings.storage.min_free_bytes = 0;
  auto started = std::make_unique<private_node>(std::move(settings));
  VITRINE_TRY(started->start());
  return started;
}

}  // namespace vitrine::cli
