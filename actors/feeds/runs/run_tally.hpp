#pragma once

#include "actors/catalog/merge/eligibility.hpp"
#include "actors/feeds/rows/rows.hpp"
#include "messages/feeds.pb.h"

namespace vitrine::feeds {

/// What a run has found and done so far. Tallies of different shards add up in any order.
class run_tally {
 public:
  issue_log issues;

  /// Counts a row that was taken, with the verdict on its product if there is one.
  void count(pb::Change::Kind change, const std::optional<catalog::verdict>& found);

  void count_rejected(std::uint64_t rows = 1) { rejected_ += rows; }

  /// Keeps the lowest ids of each kind of change, for a dry run.
  void add_example(pb::Change change);

  void merge(const run_tally& other);

  void report(const read_summary& file, pb::Run& run) const;

 private:
  static constexpr std::size_t max_examples = 20;

  std::array<std::uint64_t, pb::Change::Kind_ARRAYSIZE> counts_{};
  std::uint64_t rejected_ = 0;
  catalog::eligibility_tally products_;
  std::map<pb::Change::Kind, std::map<std::string, pb::Change>> examples_;
};

}  // namespace vitrine::feeds
