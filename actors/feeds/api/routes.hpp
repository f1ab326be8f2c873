#pragma once

#include "actors/catalog/api/routes.hpp"
#include "actors/feeds/runs/progress.hpp"
#include "cluster/runtime/engine.hpp"

namespace vitrine::feeds {

/// Feeds and their settings.
std::vector<gateway::route> feed_routes(const cluster::services& services);

/// Starting, following and confirming runs.
std::vector<gateway::route> run_routes(const cluster::engine& engine, const progress_board& progress);

/// Putting, patching and deleting one product without a file.
std::vector<gateway::route> edit_routes(const cluster::services& services);

/// The merged catalog as a file.
std::vector<gateway::route> export_routes(const cluster::services& services);

/// For `gateway::keyring`: the id of a feed that may have a key of its own.
result<std::uint64_t> find_keyable_feed(const cluster::control_state& control, const std::string& tenant,
                                        const std::string& catalog, const std::string& feed);

inline const std::string feed_pattern = "/v1/catalogs/{catalog}/feeds/{feed}";

/// The feed that a call's path names.
struct called_feed {
  catalog::catalog_reader reader;
  const catalog::feed_rules* rules;
  /// The caller has only this feed's key.
  bool restricted;

  static result<called_feed> open(const cluster::services& services, const gateway::call& call);

  std::string entity_key() const { return catalog::feed_entity_key(rules->record); }

  /// Reads a row of the catalog from this feed's shard. It blocks.
  result<std::optional<std::string>> read(cluster::table of, std::string_view key) const;
};

}  // namespace vitrine::feeds
