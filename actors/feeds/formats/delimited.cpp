#include "actors/feeds/formats/delimited.hpp"

#include <algorithm>
#include <tuple>
#include <vector>

#include <fmt/format.h>

#include "actors/feeds/formats/limits.hpp"
#include "actors/feeds/formats/row_scanner.hpp"
#include "actors/feeds/formats/table.hpp"

namespace vitrine::feeds {
namespace {

constexpr std::string_view no_delimiter = "The line has no delimiter, so it is not a row of this table";

/// A row, under one delimiter, that may be the header.
struct header_candidate {
  char delimiter = ',';
  std::size_t offset = 0;
  unsigned score = 0;
  std::size_t width = 0;
  /// Cells that are not empty. Zero for a comment and for Excel's "sep=" line.
  std::size_t names = 0;
  /// Decides when nothing scores: a header is full, and the rows under it are as wide.
  std::size_t plausibility = 0;
};

std::vector<header_candidate> first_rows(const text_window& window, char delimiter,
                                         const config::feed_limits& limits, record_sink& sink) {
  const std::string_view text = window.text();
  std::vector<header_candidate> rows;
  row_scanner scanner(delimiter, limits.max_columns);
  scanner.reset(text, window.is_last());
  for (std::size_t offset = 0; !scanner.at_end() && rows.size() < max_rows_to_header;) {
    header_candidate next{delimiter, offset};
    const row_scanner::row& row = scanner.current();
    if (scanner.next(0) == row_scanner::outcome::row) {
      offset += row.bytes;
      if (std::ranges::all_of(row.cells, [](const cell& c) { return without_blanks(c.text).empty(); }) &&
          !row.too_wide)
        continue;
      const std::string_view start = text.substr(next.offset);
      next.score = score_as_header(row.cells, sink);
      next.width = row.width;
      next.names = start.starts_with('#') || start.starts_with("sep=") ? 0 : row.cells.size();
    } else {
      // A title may open a quote that it never closes.
      offset = std::min(text.size(), text.find_first_of("\r\n", offset));
      scanner.reset(text.substr(offset), window.is_last());
    }
    rows.push_back(next);
  }
  for (auto row = rows.begin(); row != rows.end(); ++row) {
    const auto alike = std::ranges::count(row, rows.end(), row->width, &header_candidate::width);
    row->plausibility = row->names < 2 ? row->names : row->names * static_cast<std::size_t>(alike);
  }
  return rows;
}

/// Moves `window` to the header and returns the delimiter.
result<char> find_header(text_window& window, const config::feed_limits& limits, record_sink& sink) {
  const auto rank = [](const header_candidate& row) {
    // Of rows that score alike the first wins, and then the delimiter that splits it best.
    return std::tuple(row.score, row.score > 0 ? ~row.offset : 0, row.plausibility);
  };
  for (;;) {
    header_candidate best;
    bool saw_enough = false;
    bool saw_any = false;
    for (const char delimiter : {',', '\t', ';', '|'}) {
      const std::vector<header_candidate> rows = first_rows(window, delimiter, limits, sink);
      saw_enough |= rows.size() == max_rows_to_header;
      saw_any |= !rows.empty();
      for (const header_candidate& row : rows)
        best = rank(row) > rank(best) ? row : best;
    }
    if (window.is_last() && !saw_any)
      return empty_file();
    if (best.score > 0 || saw_enough || window.is_last() || window.text().size() > limits.max_row_bytes) {
      window.consume(best.offset, count_line_breaks(window.text().substr(0, best.offset)));
      return best.delimiter;
    }
    VITRINE_TRY(window.extend());
  }
}

tl::unexpected<error> quote_failure(row_scanner::outcome outcome, std::uint64_t line) {
  if (outcome == row_scanner::outcome::unclosed_quote)
    return fail(errc::invalid, fmt::format("The quote that opens on line {} is never closed", line),
                "Send the whole file, or close the quote");
  return fail(errc::invalid,
              fmt::format("The quote that opens on line {} closes inside a cell of a later line", line),
              "Close the quote, and double each quote within a quoted cell");
}

}  // namespace

status read_delimited(text_window& window, const config::feed_limits& limits, record_sink& sink) {
  row_scanner scanner(VITRINE_TRY(find_header(window, limits, sink)), limits.max_columns);
  const row_scanner::row& row = scanner.current();
  table_writer table(sink);
  scanner.reset(window.text(), window.is_last());
  while (!scanner.at_end() || !window.is_last()) {
    const row_scanner::outcome outcome = scanner.next(table.columns());
    if (outcome == row_scanner::outcome::row) [[likely]] {
      if (row.bytes > limits.max_row_bytes)
        return row_too_large(window.line(), limits);
      if (row.too_wide)
        return too_many_columns(window.line(), limits);
      // A footer or a stray note would otherwise become a product that has only an id.
      const bool is_prose = row.width == 1 && row.cells.size() == 1 && table.columns() > 1;
      VITRINE_TRY(table.add({window.line(), row.cells, is_prose ? no_delimiter : row.fault}));
      window.consume(row.bytes, row.line_breaks);
    } else if (outcome != row_scanner::outcome::need_more) {
      return quote_failure(outcome, window.line() + row.line_breaks);
    } else if (window.text().size() <= limits.max_row_bytes) {
      VITRINE_TRY(window.extend());
      scanner.reset(window.text(), window.is_last());
    } else if (row.in_quotes) {
      return past_limit(fmt::format("The quote that opens on line {} is not closed within a row's bytes",
                                    window.line() + row.line_breaks),
                        "max_row_bytes", limits.max_row_bytes);
    } else {
      return row_too_large(window.line(), limits);
    }
  }
  return {};
}

}  // namespace vitrine::feeds
