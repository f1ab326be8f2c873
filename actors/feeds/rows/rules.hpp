#pragma once

#include <memory>
#include <vector>

#include "actors/feeds/rows/draft.hpp"
#include "messages/error.hpp"
#include "messages/settings.pb.h"

namespace vitrine::feeds {

/// A feed's `rules`, ready to apply.
class rule_set {
 public:
  static constexpr int max_rules = 200;

  static result<rule_set> from(const pb::FeedSettings& feed);

  /// Whether a rule can give an id to a row that has none.
  bool makes_ids() const;

  /// Applies each rule in turn, and returns false if one leaves the row out. A row that outgrows
  /// `max_product_bytes` is left just past that size.
  bool apply(draft& row) const;

  struct step;

 private:
  std::vector<std::shared_ptr<const step>> steps_;
};

}  // namespace vitrine::feeds
