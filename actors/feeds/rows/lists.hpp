#pragma once

#include <string>
#include <string_view>

// Google's way to put several values in one cell: commas between repeats, colons between the parts of one,
// and quotes around a piece that holds either, with its own quotes doubled.

namespace vitrine::feeds {

/// Takes the pieces of a cell in turn. Each is trimmed and unquoted, and lasts until the next is taken.
class list_reader {
 public:
  /// Any of `separators` may stand between repeats.
  list_reader(std::string_view cell, std::string_view separators) : rest_(cell), separators_(separators) {}

  bool done() const { return rest_.empty(); }

  /// The next of a list of plain values.
  std::string_view take_value();

  struct part {
    std::string_view text;
    /// No more parts follow in this repeat.
    bool is_last;
  };

  /// The next part of a structured value. A separator ends a repeat only if the next has parts too, so that
  /// "DE:::4,95 EUR" stays whole. With `keep_colons` the part runs to the end of its repeat.
  part take_part(bool keep_colons);

 private:
  bool is_separator(std::size_t at) const;
  bool ends_repeat(std::size_t at) const;
  bool take_quoted(bool colon_may_follow);

  std::string_view rest_;
  std::string_view separators_;
  std::string unquoted_;
};

/// Appends one piece of such a cell, in quotes if it needs them.
void append_list_piece(std::string_view text, std::string& out);

}  // namespace vitrine::feeds
