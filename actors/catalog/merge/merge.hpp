#pragma once

#include <google/protobuf/field_mask.pb.h>

#include "actors/catalog/merge/catalog_rules.hpp"
#include "actors/catalog/merge/values.hpp"

namespace vitrine::catalog {

/// A product's inputs, merged under a catalog's rules. It depends on each feed's latest input alone, and
/// holds views into them.
///
/// The primary's values win. A supplemental feed fills what the primary leaves empty, and beats it only on
/// its `overrides`. Among supplemental feeds the lower `feed_rules::rank` wins.
class merged_product {
 public:
  /// An input of a feed that still exists, and that has not deleted it.
  struct source {
    const feed_rules* feed;
    const pb::FeedInput* input;
    /// Those that the feed's `fields` allow.
    field_values values;
  };

  static result<merged_product> of(const pb::ProductState& state, const catalog_rules& rules);

  /// Null if no primary feed has the id, in which case there is no product and there are no values.
  const source* primary() const { return primary_ < sources_.size() ? &sources_[primary_] : nullptr; }

  const std::vector<source>& sources() const { return sources_; }

  const field_values& values() const { return winners_.empty() && exists() ? primary()->values : values_; }

  bool exists() const { return primary() != nullptr; }

  /// A serialised `pb::Product`, or empty.
  std::string bytes() const { return join_product(values()); }

  /// The fields whose merged value came from `from`.
  google::protobuf::FieldMask mask(const source& from) const;

  /// The fields that no other source has.
  field_set sole_fields(const source& from) const;

 private:
  void choose_winners();

  std::vector<source> sources_;
  std::size_t primary_ = SIZE_MAX;
  /// With more than one source: the merged values, and the source of each.
  field_values values_;
  std::vector<const feed_rules*> winners_;
};

}  // namespace vitrine::catalog
