#pragma once

#include <cstddef>
#include <span>

#include "actors/feeds/formats/records.hpp"

// What delimited text and workbooks share: a header, and rows beneath it.

namespace vitrine::feeds {

/// The header is looked for among this many rows, not counting blank ones.
constexpr std::size_t max_rows_to_header = 30;

/// The sink's opinion of `row` as a header.
unsigned score_as_header(std::span<const cell> row, record_sink& sink);

/// Hands a table to a sink. The first row that is not blank is the header.
class table_writer {
 public:
  explicit table_writer(record_sink& sink) : sink_(sink) {}

  /// Zero until the header has come.
  std::size_t columns() const { return columns_; }

  /// `row` has its cells in the order of their columns.
  status add(record row);

 private:
  record_sink& sink_;
  std::size_t columns_ = 0;
};

}  // namespace vitrine::feeds
