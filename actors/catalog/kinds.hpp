#pragma once

#include "actors/catalog/merge/catalog_rules.hpp"
#include "cluster/runtime/entity.hpp"
#include "messages/catalog.pb.h"
#include "messages/feeds.pb.h"

// The entities and index rows that a catalog owns. Their table bytes are part of the storage format.

namespace vitrine::catalog {

constexpr cluster::kind<pb::CatalogState, pb::CatalogCommand, pb::Nothing> catalog_kind{
    "catalog", cluster::table{'C'}, /*control=*/true};
constexpr cluster::kind<pb::ProductState, pb::ProductCommand, pb::ProductReply> product_kind{
    "product", cluster::table{'P'}};
constexpr cluster::kind<pb::Nothing, pb::ListingCommand, pb::Nothing> listing_kind{"listing",
                                                                                   cluster::table{'L'}};
constexpr cluster::kind<pb::SweeperState, pb::SweeperCommand, pb::Nothing> sweeper_kind{"sweeper",
                                                                                        cluster::table{'S'}};
constexpr cluster::kind<pb::FeedState, pb::FeedCommand, pb::FeedReply> feed_kind{"feed", cluster::table{'F'}};

/// `pb::LedgerEntry` by `feed_row_key`.
constexpr cluster::table ledger_table{'e'};
/// When a file last listed an id without waking its product, by `feed_row_key`.
constexpr cluster::table listed_table{'l'};
/// `pb::Run` by feed and number, on the feed's shard.
constexpr cluster::table runs_table{'r'};

inline std::string feed_row_key(std::uint32_t feed_id, std::string_view rest = {}) {
  return cluster::ordered(feed_id).append(rest);
}

inline std::string feed_entity_key(const pb::FeedRecord& feed) {
  return feed.name() + '@' + std::to_string(feed.id());
}

/// The rules of a catalog, which has no feeds if it is deleted. Null if it never existed.
inline const catalog_rules* find_rules(const cluster::control_state& control, std::string_view catalog) {
  return control.find<catalog_rules>(catalog_kind.states, catalog);
}

cluster::kind_definition define_catalog();
cluster::kind_definition define_product();
cluster::kind_definition define_listing();
cluster::kind_definition define_sweeper();

error no_such_catalog(std::string_view catalog);
error no_such_feed(std::string_view catalog, std::string_view feed);

}  // namespace vitrine::catalog
