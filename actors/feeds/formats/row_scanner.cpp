#include "actors/feeds/formats/row_scanner.hpp"

#include <algorithm>
#include <cstring>

#include "actors/feeds/formats/text.hpp"

namespace vitrine::feeds {
namespace {

constexpr std::string_view undoubled_quote_fault =
    "A quoted cell holds a quote that is not doubled, so its end is unclear";
constexpr std::string_view swallowed_rows_fault =
    "A cell opens a quote that closes on a later line, and what lies between looks like other rows";

}  // namespace

void row_scanner::reset(std::string_view text, bool is_last) {
  text_ = text;
  is_last_ = is_last;
  at_ = 0;
  line_feed_ = find('\n', 0, text.size());
  carriage_return_ = find('\r', 0, text.size());
  // Cells point into it, so it must not move while a row is scanned.
  unquoted_.reserve(text.size());
}

row_scanner::outcome row_scanner::next(std::size_t columns) {
  row_.cells.clear();
  row_ = {.cells = std::move(row_.cells)};
  unquoted_.clear();
  bool after_stray_quote = false;
  std::size_t at = at_;
  std::size_t end = line_end(at);
  for (;; ++at, ++row_.width) {
    if (end == text_.size() && !is_last_)
      return outcome::need_more;
    const bool opens_quote = at < end && text_[at] == '"';
    const quoting kind = opens_quote ? scan_quoted(at, columns) : quoting::literal;
    if (kind == quoting::literal) {
      const std::size_t stop = find(delimiter_, at, end);
      const std::string_view text(text_.data() + at, stop - at);
      if (after_stray_quote && text.ends_with('"') && std::ranges::count(text, '"') % 2 == 1)
        row_.fault = undoubled_quote_fault;
      after_stray_quote |= opens_quote && !quotes_are_optional();
      keep(text);
      at = stop;
    } else if (kind == quoting::quoted) {
      end = line_end(at);
    } else {
      row_.in_quotes = true;
      if (kind == quoting::need_more)
        return outcome::need_more;
      return kind == quoting::unclosed ? outcome::unclosed_quote : outcome::broken_quote;
    }
    if (at == end)
      break;
  }
  ++row_.width;
  ++row_.line_breaks;
  row_.bytes = past_line_break(end) - at_;
  at_ += row_.bytes;
  return outcome::row;
}

std::size_t row_scanner::find(char wanted, std::size_t from, std::size_t to) const {
  const void* found = std::memchr(text_.data() + from, wanted, to - from);
  return found == nullptr ? to : static_cast<std::size_t>(static_cast<const char*>(found) - text_.data());
}

/// `from` never moves back to an earlier line.
std::size_t row_scanner::line_end(std::size_t from) {
  if (line_feed_ < from)
    line_feed_ = find('\n', from, text_.size());
  if (carriage_return_ < from)
    carriage_return_ = find('\r', from, text_.size());
  return std::min(line_feed_, carriage_return_);
}

std::size_t row_scanner::past_line_break(std::size_t at) const {
  return std::min(text_.size(), at + (text_.substr(at).starts_with("\r\n") ? 2 : 1));
}

std::size_t row_scanner::count_delimiters(std::size_t from, std::size_t to) const {
  return static_cast<std::size_t>(std::ranges::count(text_.substr(from, to - from), delimiter_));
}

/// If the cell at `at` is a quoted one, keeps it and moves past it.
row_scanner::quoting row_scanner::scan_quoted(std::size_t& at, std::size_t columns) {
  const std::size_t size = text_.size();
  bool has_doubled = false;
  std::size_t close = find('"', at + 1, size);
  for (; close + 1 < size && text_[close + 1] == '"'; close = find('"', close + 2, size))
    has_doubled = true;
  const bool spans_lines = close >= line_end(at);
  if (spans_lines && quotes_are_optional()) {
    if (const quoting judged = judge_by_next_line(at, columns); judged != quoting::quoted)
      return judged;
  }
  if (close == size)
    return is_last_ ? quoting::unclosed : quoting::need_more;
  const std::size_t after = std::min(size, text_.find_first_not_of(' ', close + 1));
  if (after == size && !is_last_)
    return quoting::need_more;

  const std::string_view content = text_.substr(at + 1, close - at - 1);
  if (after < size && text_[after] != delimiter_ && text_[after] != '\n' && text_[after] != '\r') {
    if (quotes_are_optional())
      return quoting::literal;
    if (spans_lines)
      return quoting::broken;
    if (content.find(delimiter_) != std::string_view::npos)
      row_.fault = undoubled_quote_fault;
    return quoting::literal;
  }
  if (spans_lines) {
    row_.line_breaks += count_line_breaks(content);
    if (quotes_are_optional() && holds_rows(content, columns))
      row_.fault = swallowed_rows_fault;
  }
  keep(has_doubled ? undoubled(content) : content);
  at = after;
  return quoting::quoted;
}

/// A quote that its line does not close is text if that line and the next are both whole rows as they stand.
row_scanner::quoting row_scanner::judge_by_next_line(std::size_t open, std::size_t columns) {
  const std::size_t end = line_end(open);
  if (columns < 2 || row_.width + count_delimiters(open, end) + 1 < columns)
    return quoting::quoted;
  const std::size_t next = std::min(text_.size(), text_.find_first_not_of("\r\n", end));
  const std::size_t next_end = std::min(text_.size(), text_.find_first_of("\r\n", next));
  if (next_end == text_.size() && !is_last_)
    return quoting::need_more;
  const bool is_row = count_delimiters(next, next_end) + 1 >= columns && !is_blank(text_[next]);
  return is_row ? quoting::literal : quoting::quoted;
}

/// Whether a later line of a quoted cell has half a row's cells. Indentation does not count.
bool row_scanner::holds_rows(std::string_view content, std::size_t columns) const {
  const auto enough = static_cast<std::ptrdiff_t>(std::max<std::size_t>(1, columns / 2));
  for (std::size_t at = content.find_first_of("\r\n"); columns > 0 && at != std::string_view::npos;) {
    const std::size_t end = content.find_first_of("\r\n", at + 1);
    if (std::ranges::count(without_blanks(content.substr(at, end - at)), delimiter_) >= enough)
      return true;
    at = end;
  }
  return false;
}

std::string_view row_scanner::undoubled(std::string_view content) {
  const std::size_t start = unquoted_.size();
  for (std::size_t at = content.find('"'); at != std::string_view::npos; at = content.find('"')) {
    unquoted_.append(content.substr(0, at + 1));
    content.remove_prefix(at + 2);
  }
  return std::string_view(unquoted_.append(content)).substr(start);
}

void row_scanner::keep(std::string_view text) {
  if (text.empty())
    return;
  if (row_.width < max_columns_)
    row_.cells.push_back({static_cast<std::uint32_t>(row_.width), 0, text});
  else
    row_.too_wide = true;
}

}  // namespace vitrine::feeds
