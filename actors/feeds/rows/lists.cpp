#include "actors/feeds/rows/lists.hpp"

#include <algorithm>

#include "actors/feeds/rows/spelling.hpp"

namespace vitrine::feeds {

/// A comma between digits is taken for a decimal comma.
bool list_reader::is_separator(std::size_t at) const {
  const bool in_number = rest_[at] == ',' && at > 0 && at + 1 < rest_.size() && is_digit(rest_[at - 1]) &&
                         is_digit(rest_[at + 1]);
  return !in_number && separators_.find(rest_[at]) != std::string_view::npos;
}

bool list_reader::ends_repeat(std::size_t at) const {
  if (!is_separator(at))
    return false;
  const auto next = rest_.find_first_not_of(' ', at + 1);
  if (next == std::string_view::npos || rest_[next] == '"')
    return true;
  for (auto i = next; i < rest_.size() && !is_separator(i); ++i)
    if (rest_[i] == ':')
      return true;
  return false;
}

/// Takes a piece that is wholly in quotes into `unquoted_`, up to the mark that follows it.
bool list_reader::take_quoted(bool colon_may_follow) {
  rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
  if (!rest_.starts_with('"'))
    return false;
  unquoted_.clear();
  for (std::size_t at = 1; at < rest_.size(); ++at) {
    if (rest_[at] != '"' || rest_.substr(at).starts_with(R"("")")) {
      unquoted_ += rest_[at];
      at += rest_[at] == '"' ? 1 : 0;
      continue;
    }
    const auto after = rest_.substr(std::min(rest_.find_first_not_of(' ', at + 1), rest_.size()));
    if (!after.empty() && separators_.find(after[0]) == std::string_view::npos &&
        (!colon_may_follow || after[0] != ':'))
      return false;
    rest_ = after;
    return true;
  }
  return false;
}

std::string_view list_reader::take_value() {
  const bool is_quoted = take_quoted(false);
  const auto end = std::min(rest_.find_first_of(separators_), rest_.size());
  const auto value = is_quoted ? unquoted_ : rest_.substr(0, end);
  rest_.remove_prefix(std::min(end + 1, rest_.size()));
  return trim(value);
}

list_reader::part list_reader::take_part(bool keep_colons) {
  const bool is_quoted = take_quoted(!keep_colons);
  std::size_t end = 0;
  while (!is_quoted && end < rest_.size() && (keep_colons || rest_[end] != ':') && !ends_repeat(end))
    ++end;
  const part taken{trim(is_quoted ? unquoted_ : rest_.substr(0, end)),
                   end == rest_.size() || rest_[end] != ':'};
  rest_.remove_prefix(std::min(end + 1, rest_.size()));
  return taken;
}

void append_list_piece(std::string_view text, std::string& out) {
  // A digit after "1," would make that comma look like a decimal comma.
  const bool joins_number = out.size() > 1 && out.back() == ',' && is_digit(out[out.size() - 2]) &&
                            !text.empty() && is_digit(text.front());
  if (!joins_number && text.find_first_of(",;:\"") == std::string_view::npos) {
    out += text;
    return;
  }
  out += '"';
  for (const char c : text)
    out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

}  // namespace vitrine::feeds
