#include "node/node.hpp"

#include <spdlog/spdlog.h>

#include "actors/feeds/api/routes.hpp"
#include "actors/gateway/keyring.hpp"
#include "actors/gateway/server.hpp"
#include "cluster/platform/machine.hpp"
#include "node/features.hpp"

namespace vitrine::node {
namespace {

gateway::readiness readiness_of(const cluster::engine& engine) {
  return {engine.health().has_value(), fmt::format(R"({{"outside_effects":{}}})", engine.outside_effects())};
}

}  // namespace

struct node::parts {
  ~parts() {
    server.reset();
    if (engine)
      std::ignore = engine->stop();
    // Calls that the gateway gave up on may still be running, and they use everything else.
    machine.stop();
  }

  cluster::machine machine;
  std::unique_ptr<outbound::client> outside{};
  std::optional<vitrine::node::features> features{};
  std::unique_ptr<cluster::engine> engine{};
  std::optional<gateway::keyring> keyring{};
  std::unique_ptr<gateway::server> server{};
};

node::node(std::unique_ptr<parts> started) : parts_(std::move(started)) {}

node::~node() = default;

result<std::unique_ptr<node>> node::start(const config::settings& settings,
                                          std::string_view operator_secret) {
  std::unique_ptr<parts> all(new parts{cluster::machine(settings.runtime)});
  const auto& platform = all->machine.platform();
  all->outside = VITRINE_TRY(outbound::make_client(settings.outbound));
  all->features.emplace(*all->outside);
  all->engine = VITRINE_TRY(cluster::engine::open(platform, settings, all_kinds()));
  auto& engine = *all->engine;
  const auto& services = engine.services();
  const auto& keyring = all->keyring.emplace(
      VITRINE_TRY(gateway::load_operator_secret(operator_secret, platform.disk, settings.data)),
      services.control, services.router, services.sealer, feeds::find_keyable_feed);
  if (!engine.outside_effects())
    spdlog::warn(
        "Outside effects are off: this node fetches and sends nothing until an operator PATCHes /v1/node "
        "with {\"outside_effects\": true}");
  VITRINE_TRY(engine.start(all->features->jobs(services)));

  auto routes = all->features->routes(engine);
  std::ranges::move(keyring.routes(), std::back_inserter(routes));
  const gateway::services uses{platform.clock, all->machine.transfers(), services.metrics,
                               std::bind_front(&gateway::keyring::authenticate, &keyring),
                               std::bind_front(readiness_of, std::cref(engine))};
  all->server = VITRINE_TRY(gateway::server::start(settings.http, uses, std::move(routes)));
  return std::unique_ptr<node>(new node(std::move(all)));
}

std::string node::url() const {
  return parts_->server->url();
}

status node::stop() {
  parts_->server->refuse_new_calls();
  parts_->engine->services().watchers.close();
  parts_->server->stop();
  return parts_->engine->stop();
}

}  // namespace vitrine::node
