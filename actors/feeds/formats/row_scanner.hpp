#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "actors/feeds/formats/records.hpp"

namespace vitrine::feeds {

/// Splits delimited text into rows. Cells point into the text, unless they had doubled quotes.
class row_scanner {
 public:
  enum class outcome {
    row,             ///< `current` holds a row.
    need_more,       ///< The text ends before the row does.
    unclosed_quote,  ///< The file ends in a quoted cell.
    broken_quote,    ///< A quoted cell spans lines and ends in mid-cell, so no one can say where rows end.
  };

  struct row {
    /// Those that are not empty.
    std::vector<cell> cells;
    /// Empty cells count.
    std::size_t width = 0;
    /// Its line break counts.
    std::size_t bytes = 0;
    /// When the outcome is not a row, those before the cell that is to blame.
    std::uint64_t line_breaks = 0;
    std::string_view fault;
    /// Whether cells past `max_columns` were left out.
    bool too_wide = false;
    /// Whether the text ended in a quoted cell.
    bool in_quotes = false;
  };

  row_scanner(char delimiter, std::size_t max_columns) : delimiter_(delimiter), max_columns_(max_columns) {}

  /// Starts on `text`, which must outlive the rows. `is_last` says that the file ends with it.
  void reset(std::string_view text, bool is_last);

  bool at_end() const { return at_ == text_.size(); }

  /// Scans one row of a table whose header has `columns`, or zero if that is not known yet.
  outcome next(std::size_t columns);

  const row& current() const { return row_; }

 private:
  enum class quoting { quoted, literal, need_more, unclosed, broken };

  std::size_t find(char wanted, std::size_t from, std::size_t to) const;
  std::size_t line_end(std::size_t from);
  std::size_t past_line_break(std::size_t at) const;
  std::size_t count_delimiters(std::size_t from, std::size_t to) const;
  quoting scan_quoted(std::size_t& at, std::size_t columns);
  quoting judge_by_next_line(std::size_t open, std::size_t columns);
  bool holds_rows(std::string_view content, std::size_t columns) const;
  std::string_view undoubled(std::string_view content);
  void keep(std::string_view text);

  /// Writers of tab- and bar-separated files often quote nothing, so a quote may be just a character.
  bool quotes_are_optional() const { return delimiter_ == '\t' || delimiter_ == '|'; }

  char delimiter_;
  std::size_t max_columns_;
  std::string_view text_;
  bool is_last_ = false;
  std::size_t at_ = 0;
  /// The next of each kind of line break. Remembering them keeps the search for an absent kind linear.
  std::size_t line_feed_ = 0;
  std::size_t carriage_return_ = 0;
  row row_;
  std::string unquoted_;
};

}  // namespace vitrine::feeds
