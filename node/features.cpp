#include "node/features.hpp"

#include "actors/catalog/sweeper.hpp"
#include "actors/feeds/api/routes.hpp"
#include "actors/feeds/feed_entity.hpp"
#include "actors/feeds/jobs.hpp"
#include "actors/gateway/key_entity.hpp"
#include "node/node_routes.hpp"

namespace vitrine::node {

std::vector<cluster::kind_definition> all_kinds() {
  return {gateway::key_definition(), catalog::define_catalog(), catalog::define_product(),
          catalog::define_listing(), catalog::define_sweeper(), feeds::define_feed()};
}

std::vector<cluster::job_definition> features::jobs(const cluster::services& services) {
  return {catalog::sweep_job(services), feeds::work_job(services, progress_),
          feeds::fetch_job(services, outside_)};
}

std::vector<gateway::route> features::routes(cluster::engine& engine) const {
  const auto& services = engine.services();
  std::vector<gateway::route> all;
  for (const auto& some :
       {node_routes(engine), catalog::catalog_routes(services), catalog::product_routes(services),
        feeds::feed_routes(services), feeds::run_routes(engine, progress_), feeds::edit_routes(services),
        feeds::export_routes(services)})
    all.insert(all.end(), some.begin(), some.end());
  return all;
}

}  // namespace vitrine::node
