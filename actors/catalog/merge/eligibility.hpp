#pragma once

#include <map>

#include "actors/catalog/merge/merge.hpp"

namespace vitrine::catalog {

/// Reasons, other than a missing field, not to show a product. The bits are stored.
enum class fault : std::uint32_t {
  out_of_stock = 1 << 0,
  discontinued = 1 << 1,
  free = 1 << 2,
  not_active = 1 << 3,
  past_expiration_date = 1 << 4,
  not_listed = 1 << 5,
  blocked = 1 << 6,
};

/// Every reason why a product may not be shown.
struct verdict {
  std::uint32_t faults = 0;
  field_set missing{};

  static verdict from(const pb::Verdict& message) {
    return {message.faults(), {message.missing_low(), message.missing_high()}};
  }

  pb::Verdict to_message() const;

  bool eligible() const { return faults == 0 && missing.empty(); }
  bool has(fault one) const { return (faults & static_cast<std::uint32_t>(one)) != 0; }
  void set(fault one, bool present) {
    faults = present ? faults | static_cast<std::uint32_t>(one) : faults & ~static_cast<std::uint32_t>(one);
  }

  std::vector<pb::Issue> issues() const;
};

/// `merged` must exist.
pb::ProductFacts facts_of(const merged_product& merged);

/// Whether a product may be shown at `now`: the one rule, for every feature. It does not see the `listing`
/// rows; `catalog_reader::judge` adds them.
verdict judge(std::string_view id, const pb::ProductFacts& facts, const catalog_rules& rules, instant now);

/// Takes out a sale price that is in another currency than the price, or under 5% of it, and says so. One row
/// is checked when it is read; this catches what merging and patching put together.
std::optional<pb::Issue> drop_unusable_sale(pb::Product& product);

/// Counts products by verdict.
class eligibility_tally {
 public:
  void add(const verdict& one);
  void merge(const eligibility_tally& other);

  std::uint64_t products() const;
  std::uint64_t eligible() const { return eligible_; }

  /// Most frequent first.
  std::vector<pb::ReasonCount> reasons() const;

 private:
  std::uint64_t eligible_ = 0;
  std::map<std::tuple<std::uint32_t, std::uint64_t, std::uint64_t>, std::uint64_t> ineligible_;
};

}  // namespace vitrine::catalog
