#pragma once

#include "actors/catalog/reader.hpp"
#include "actors/feeds/runs/row_sorter.hpp"
#include "actors/feeds/runs/run_tally.hpp"
#include "cluster/runtime/jobs.hpp"

namespace vitrine::feeds {

/// What stays the same throughout one attempt at a run.
struct run_context {
  const cluster::job& job;
  const pb::RunOrder& order;
  const catalog::catalog_reader& reader;
  const catalog::feed_rules& feed;
  row_settings settings;

  /// Whether the file stands for all that the feed has.
  bool is_whole_feed() const { return feed.settings().mode() == pb::FeedSettings::replace; }

  /// Whether an entry counts when deciding to hold the run: it does unless a held run added it.
  bool is_established(const pb::LedgerEntry& entry) const {
    return !entry.deleted() && (order.held_since() == 0 || entry.first_run() < order.held_since());
  }
};

/// How one shard's share of a file differs from the feed, and the requests that would close the gap.
struct shard_plan {
  /// Each is a serialised `pb::Request` in the run's spill file.
  using segments = std::vector<spill_file::extent>;

  /// New and changed rows.
  segments updates;
  /// Products that the file no longer lists.
  segments removals;
  /// Ids that it lists unchanged, for when the file does not come to stand for the whole feed.
  segments listings;

  /// The rows that need no request.
  run_tally tally;
  std::uint64_t missing = 0;
  std::uint64_t missing_established = 0;
  /// Established products that would lose a required field, and those fields.
  std::uint64_t stripped = 0;
  catalog::field_set stripped_fields;
};

using update_sink = std::function<status(pb::Request)>;

/// Merge-joins a shard's sorted rows with the feed's ledger there, which finds duplicate, unchanged, changed
/// and missing rows in one pass and with no lookup. Updates go to `send_at_once` if
/// that is given, and otherwise it changes nothing.
result<shard_plan> compare_shard(const run_context& run, cluster::shard_id shard, const row_sorter& rows,
                                 std::span<const std::string> members, spill_file& segments,
                                 const update_sink& send_at_once = {});

}  // namespace vitrine::feeds
