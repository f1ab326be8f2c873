#pragma once

#include "actors/catalog/kinds.hpp"
#include "actors/catalog/reader.hpp"
#include "actors/gateway/route.hpp"

namespace vitrine::catalog {

/// Catalogs and their settings.
std::vector<gateway::route> catalog_routes(const cluster::services& services);

/// Reading merged products, and following their changes.
std::vector<gateway::route> product_routes(const cluster::services& services);

/// The catalog that a call's path names, if it is the caller's tenant's.
result<catalog_reader> open_catalog(const cluster::services& services, const gateway::call& call);

/// Sends `command` to the catalog that a call's path names, and blocks for the answer.
status change_catalog(const cluster::services& services, const gateway::call& call,
                      pb::CatalogCommand command);

/// Like `change_catalog`, for a command that `plan` works out from the current settings. It is planned again
/// if they change in between, so that no concurrent change is lost.
status revise_catalog(const cluster::services& services, const gateway::call& call,
                      const std::function<result<pb::CatalogCommand>(const catalog_reader&)>& plan);

/// One feed's input as the API shows it.
result<pb::InputView> view_input(const feed_rules& feed, const pb::FeedInput& input);

/// Makes a route's handler of `work(services, call)`, which may block.
template <class Work>
gateway::handler query_handler(const cluster::services& services, Work work) {
  return gateway::blocking(services.platform.queries, std::bind_front(std::move(work), std::cref(services)));
}

}  // namespace vitrine::catalog
