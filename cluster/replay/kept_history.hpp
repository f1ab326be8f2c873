#pragma once

#include "cluster/store/history.hpp"

namespace vitrine::cluster {

/// A store and the log entries that follow it, opened in a data folder that a node may be using. Its files
/// are held open, so it reads the same whatever that node adds or trims.
class kept_history {
 public:
  enum class start {
    /// Everything that the folder keeps.
    oldest_base,
    /// The store as it was last flushed, and the few entries that it lacks.
    flushed_store,
  };

  static result<kept_history> open(disk& disk, const data_folder& folder, start from);

  /// Calls `take(key, value)` with a shard's rows at the start, in order.
  status for_each_row(shard_id shard,
                      const std::function<status(std::string_view, std::string_view)>& take) const;

  /// Calls `take` with the entries that those rows lack, in order. A gap is an error.
  status for_each_entry(const std::function<status(pb::Entry&)>& take) const;

 private:
  explicit kept_history(log_segments log) : log_(std::move(log)) {}

  status open_files(disk& disk, const data_folder& folder, start from);

  log_segments log_;
  /// Null for the empty store.
  std::unique_ptr<store> rows_;
  /// By shard, the last entry that `rows_` has.
  std::vector<std::uint64_t> sequences_;
  std::uint64_t first_segment_ = 0;
  std::vector<segment_file> segments_;
};

/// Counts `entry` in `sequences`, which are by shard. Fails unless it is the next of a shard that exists.
status follow_sequence(const pb::Entry& entry, std::vector<std::uint64_t>& sequences);

}  // namespace vitrine::cluster
