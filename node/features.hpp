#pragma once

#include "actors/feeds/runs/progress.hpp"
#include "actors/gateway/route.hpp"
#include "actors/outbound/client.hpp"
#include "cluster/runtime/engine.hpp"

namespace vitrine::node {

/// Every kind of entity that the program runs.
std::vector<cluster::kind_definition> all_kinds();

/// Every feature's jobs and routes, wired to one engine. It must outlive the engine's jobs and the routes.
class features {
 public:
  explicit features(outbound::client& outside) : outside_(outside) {}

  std::vector<cluster::job_definition> jobs(const cluster::services& services);

  /// All but those of keys and health.
  std::vector<gateway::route> routes(cluster::engine& engine) const;

 private:
  outbound::client& outside_;
  feeds::progress_board progress_;
};

}  // namespace vitrine::node
