#pragma once

#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "actors/feeds/formats/records.hpp"
#include "actors/feeds/rows/dialects.hpp"
#include "actors/feeds/rows/draft.hpp"
#include "messages/settings.pb.h"

namespace vitrine::feeds {

/// A feed's `columns` and `dialect`.
class column_settings {
 public:
  static result<column_settings> from(const pb::FeedSettings& feed);

  /// Null if the column is not mapped, and empty if it is dropped.
  const std::optional<target>* find(const std::string& name) const;

  /// Null if it is left to be recognised.
  const dialect* named_dialect() const { return dialect_; }

  /// As `record_sink::header_score`.
  unsigned header_score(std::span<const std::string_view> names) const;

 private:
  std::map<std::string, std::optional<target>> by_name_;
  std::map<std::string, std::optional<target>> by_key_;
  const dialect* dialect_ = nullptr;
};

/// Where the columns of one file go. Its targets last as long as it does.
class column_map {
 public:
  column_map(const column_settings& settings, record_format format) : settings_(settings), format_(format) {}

  void announce(std::string_view name) { names_.emplace_back(name); }

  /// Decides on the columns announced since the last call. The first call also settles the dialect.
  void resolve();

  bool is_resolved() const { return dialect_ != nullptr && plans_.size() == names_.size(); }
  bool is_table() const { return format_ == record_format::delimited || format_ == record_format::workbook; }
  const dialect& language() const { return *dialect_; }
  std::span<const std::string> names() const { return names_; }

  /// Whether a column gives this field or `input`.
  bool has(std::uint8_t field) const;

  /// Whether `row` is the header over again, as in files joined end to end.
  bool repeats_header(const record& row) const;

  /// Adds the values of `row` to `out`.
  void fill(const record& row, draft& out) const;

 private:
  /// Either may be null.
  struct plan {
    const target* first = nullptr;
    const target* second = nullptr;
  };

  plan plan_for(std::size_t column);
  target attribute_for(std::size_t column) const;
  const target* adopt(target to, const std::string& key);

  const column_settings& settings_;
  record_format format_;
  const dialect* dialect_ = nullptr;
  bool has_apostrophe_marker_ = false;
  std::vector<std::string> names_;
  /// How many columns have each key.
  std::map<std::string, std::size_t> key_counts_;
  /// The fields that a mapped column takes over from the dialect.
  std::set<std::uint8_t> claimed_;
  std::vector<plan> plans_;
  std::deque<target> targets_;
};

}  // namespace vitrine::feeds
