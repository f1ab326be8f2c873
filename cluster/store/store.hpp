#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "cluster/store/keys.hpp"
#include "config/settings.hpp"
#include "messages/cluster.pb.h"
#include "messages/error.hpp"

namespace vitrine::cluster {

/// Walks the rows that share a prefix, in key order, as they were when it was made.
class cursor {
 public:
  cursor(cursor&&) noexcept;
  cursor& operator=(cursor&&) noexcept;
  ~cursor();

  /// False at the end, and after an error: ask `finish` which.
  bool valid() const { return valid_; }
  /// Without the prefix. Views last until the cursor moves.
  std::string_view key() const { return key_; }
  std::string_view value() const;

  void next();
  /// Moves forward to the first row at or after `key`, which leaves out the prefix.
  void skip_to(std::string_view key);

  /// Goes back to the first row, seeing the same rows again.
  void rewind();

  status finish() const;

 private:
  friend class store;
  struct state;
  explicit cursor(std::unique_ptr<state> opened);
  void settle();

  std::unique_ptr<state> state_;
  bool valid_ = false;
  std::string_view key_;
};

/// The committed rows of every shard on a node, in one RocksDB. Its own log is off: a crash loses recent
/// entries, whole and newest first, and the message log brings them back. Any thread that may block may call
/// it.
class store {
 public:
  enum class access { read_write, read_only };

  static result<std::unique_ptr<store>> open(const std::filesystem::path& folder,
                                             const config::storage_settings& settings,
                                             access mode = access::read_write);
  /// Does not flush.
  ~store();

  result<std::optional<std::string>> get(shard_id shard, std::string_view key) const;

  /// The value of each key, empty where there is none.
  result<std::vector<std::string>> get_all(shard_id shard, std::span<const std::string> keys) const;

  /// Starts at the first row with `prefix` that is not before `prefix + from`.
  cursor scan(shard_id shard, std::string_view prefix, std::string_view from = {}) const;

  /// A shard that has committed nothing has the empty state.
  result<pb::ShardState> shard_state(shard_id shard) const;

  /// Applies an entry's writes at once. Every entry in log segments before `log_floor` is already installed.
  status install(const pb::Entry& entry, std::uint64_t log_floor);

  /// The first log segment that may hold an entry which this store lacks.
  result<std::uint64_t> log_floor() const;

  status flush();

  /// Flushes, then makes `folder` a copy of this store out of hard links.
  status checkpoint(const std::filesystem::path& folder);

 private:
  struct state;
  explicit store(std::unique_ptr<state> opened);

  std::unique_ptr<state> state_;
};

/// A write's value, with what it borrows from a command in the middle.
using value_pieces = std::array<std::string_view, 3>;

inline std::string joined(const value_pieces& value) {
  return std::string(value[0]).append(value[1]).append(value[2]);
}

status for_each_write(const pb::Entry& entry,
                      const std::function<status(const pb::Write&, const value_pieces&)>& take);

}  // namespace vitrine::cluster
