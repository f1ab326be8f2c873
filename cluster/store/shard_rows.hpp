#pragma once

#include <array>

#include "cluster/store/keys.hpp"
#include "messages/time.hpp"

// The rows that a shard keeps for itself, under the empty owner. docs/storage.md lists their values.

namespace vitrine::cluster::shard_rows {

constexpr table state{'0'};
constexpr table outbox{'1'};
constexpr table timers{'2'};
constexpr table jobs{'3'};
constexpr table blob_holds{'4'};

// These begin with a day, so that old ones are erased as one range.
constexpr table receipts{'5'};
constexpr table changes{'6'};
constexpr table set_aside{'7'};

constexpr std::uint32_t receipt_days = 1;
constexpr std::uint32_t change_days = 7;

/// How many days before today each dated table keeps.
constexpr std::array<std::pair<table, std::uint32_t>, 3> days_kept{
    {{receipts, receipt_days}, {changes, change_days}, {set_aside, 30}}};

constexpr std::uint32_t day_of(instant time) {
  return static_cast<std::uint32_t>(std::chrono::floor<std::chrono::days>(time).time_since_epoch().count());
}

inline std::string key(table of, std::string_view rest = {}) {
  return row_key({}, of, rest);
}

inline std::string dated_key(table of, std::uint32_t day, std::string_view rest = {}) {
  return key(of, ordered(day)).append(rest);
}

/// Followed by the entry's sequence.
inline std::string changes_prefix(std::uint32_t day, std::string_view owner, table kind) {
  return dated_key(changes, day, row_key(owner, kind));
}

/// `entity` is the key of the entity's row.
inline std::string timer_key(std::int64_t due_micros, std::string_view entity) {
  return key(timers, ordered(static_cast<std::uint64_t>(due_micros))).append(entity);
}

/// Followed by the message's sequence.
inline std::string outbox_prefix(shard_id to) {
  return key(outbox, ordered(to));
}

}  // namespace vitrine::cluster::shard_rows
