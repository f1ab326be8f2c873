#pragma once

#include <unordered_set>
#include <vector>

#include "actors/catalog/merge/field_set.hpp"
#include "messages/catalog.pb.h"
#include "messages/time.hpp"

namespace vitrine::catalog {

/// A feed's settings, ready to be applied to products.
struct feed_rules {
  const pb::FeedRecord& record;
  /// Its place among the catalog's feeds by priority, then name. Lower wins.
  std::size_t rank = 0;
  path_set overrides{};
  path_set fields{};

  std::uint32_t id() const { return record.id(); }
  const std::string& name() const { return record.name(); }
  const pb::FeedSettings& settings() const { return record.settings(); }
  bool is_primary() const { return settings().kind() == pb::FeedSettings::primary; }

  /// Whether a submitter may write `path`. A `restricted` one, which has only this feed's key, never sets
  /// what decides whether and at what price a product sells, or where it leads, unless `fields` lists it.
  bool may_write(std::string_view path, bool restricted) const;

  /// Whether a product that it last listed at `listed_at`, or in its last whole file, has expired.
  bool has_expired(instant listed_at, instant now) const;
};

/// A catalog's settings and feeds at one revision, ready to be applied to products. Immutable.
class catalog_rules {
 public:
  catalog_rules(std::string_view name, pb::CatalogState state);
  catalog_rules(const catalog_rules&) = delete;
  catalog_rules& operator=(const catalog_rules&) = delete;

  const std::string& name() const { return name_; }
  const pb::CatalogState& state() const { return state_; }
  bool is_deleted() const { return state_.deleted_at() != 0; }
  bool belongs_to(std::string_view tenant) const { return !is_deleted() && state_.tenant() == tenant; }

  /// By id.
  const std::vector<feed_rules>& feeds() const { return feeds_; }
  /// Null for a feed that has been deleted.
  const feed_rules* feed(std::uint32_t id) const;
  const feed_rules* feed(std::string_view name) const;

  field_set required() const { return required_; }

  bool blocks(std::string_view id, const pb::ProductFacts& facts) const;

 private:
  bool blocks_category(std::string_view category) const;

  std::string name_;
  pb::CatalogState state_;
  std::vector<feed_rules> feeds_;
  field_set required_;
  std::unordered_set<std::string_view> blocked_ids_;
  std::unordered_set<std::string> blocked_brands_;
  std::unordered_set<std::string> blocked_categories_;
};

/// The required fields of a catalog that names none.
std::vector<std::string> default_required_fields();

/// Whether `test` holds for any of a product's categories.
template <class Test>
bool any_category(const pb::ProductFacts& facts, Test test) {
  return test(facts.google_product_category()) || test(facts.product_type()) ||
         std::ranges::any_of(facts.further_categories(), test);
}

/// Whether `category` is `ancestor` or lies beneath it, whatever the letter case and the spaces around '>'.
bool is_within_category(std::string_view category, std::string_view ancestor);

}  // namespace vitrine::catalog
