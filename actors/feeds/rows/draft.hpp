#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "actors/feeds/rows/issue_log.hpp"
#include "actors/feeds/rows/targets.hpp"

// A row between a record and a product, and its packed form, `raw_row::cells`.

namespace vitrine::feeds {

/// A row that converts to more is rejected.
constexpr std::size_t max_product_bytes = 1024 * 1024;

struct draft_value {
  const target* to = nullptr;
  /// Trimmed and not empty.
  std::string_view text{};
  /// The parts of one structure share it.
  std::uint32_t group = 0;
  /// Any `reading_flag`s.
  std::uint8_t flags = 0;
};

struct draft {
  place where{};
  std::vector<draft_value> values{};
  /// Why the row is unusable. Usually empty.
  std::string_view fault{};

  /// The first text of a whole field, or empty.
  std::string_view find(std::uint8_t field) const;

  /// Adds `text` unless it is blank.
  void add(const target& to, std::string_view text, std::uint32_t group = 0);

  /// Adds `text`, which is trimmed and not empty.
  void add_trimmed(const target& to, std::string_view text, std::uint32_t group) {
    // Filled in place: copying a value that was just written piecemeal stalls the processor.
    auto& value = values.emplace_back();
    value.to = &to;
    value.text = text;
    value.group = group;
    value.flags = to.flags;
  }

  /// Holds `text` for as long as this row.
  std::string_view keep(std::string text);

  /// Empties the row but keeps its memory.
  void clear();

  /// The bytes of all texts and labels.
  std::size_t size() const;

 private:
  std::deque<std::string> kept_;
};

/// Packs values in the order of their fields, whatever the order of their columns, and leaves out the id.
class packer {
 public:
  /// The result lasts until the next call.
  std::string_view pack(const draft& row);

 private:
  std::vector<std::uint64_t> keys_;
  std::vector<std::uint64_t> previous_keys_;
  std::vector<std::uint64_t> sorted_keys_;
  std::string buffer_;
};

struct packed_value {
  std::uint8_t field = 0;
  std::uint8_t part = 0;
  std::uint8_t leaf = 0;
  std::uint8_t flags = 0;
  /// It is another part of the structure that the previous value is part of.
  bool continues = false;
  std::string_view label{};
  std::string_view text{};
};

/// Replaces `values` with those that a `packer` put in `cells`.
void unpack(std::string_view cells, std::vector<packed_value>& values);

}  // namespace vitrine::feeds
