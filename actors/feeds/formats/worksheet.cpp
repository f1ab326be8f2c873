#include "actors/feeds/formats/worksheet.hpp"

#include <charconv>

#include <fmt/format.h>

#include "actors/feeds/formats/limits.hpp"

namespace vitrine::feeds {
namespace {

/// From 1 for a reference such as "A7". Zero without letters.
std::uint64_t column_number(std::string_view reference) {
  std::uint64_t number = 0;
  for (const char letter : reference.substr(0, 6)) {
    if (letter < 'A' || letter > 'Z')
      break;
    number = number * 26 + static_cast<std::uint64_t>(letter - 'A' + 1);
  }
  return number;
}

tl::unexpected<error> damaged_row(std::uint64_t row, std::string_view why) {
  return fail(errc::invalid, fmt::format("The workbook is damaged in row {}: {}", row, why), "Save it again");
}

}  // namespace

std::uint32_t workbook_index(std::string_view text) {
  std::uint32_t index = 0;
  std::from_chars(text.data(), text.data() + text.size(), index);
  return index;
}

void cell_text::open(std::string_view name) {
  if (++depth_ <= 2 && name != "t")
    is_phonetic_ = name == "rPh";
  is_wanted_ = (name == "t" || name == "v") && (depth_ == 1 || !is_phonetic_);
}

void cell_text::text(std::string_view piece) {
  if (is_wanted_)
    text_.append(piece);
}

bool cell_text::close() {
  is_wanted_ = false;
  if (depth_ == 0)
    return false;
  --depth_;
  return true;
}

std::string_view cell_text::take() {
  // Workbooks escape control characters, and the underscore of what would look like an escape.
  taken_.clear();
  std::string_view rest = text_;
  for (std::size_t at = rest.find("_x00"); at != std::string_view::npos; at = rest.find("_x00")) {
    const std::string_view escape = rest.substr(at, 7);
    unsigned code = 0;
    const bool is_escape = escape.size() == 7 && escape.back() == '_' &&
                           std::from_chars(&escape[4], &escape[6], code, 16).ptr == &escape[6] && code < 0x80;
    taken_.append(rest.substr(0, at)).push_back(is_escape ? static_cast<char>(code) : '_');
    rest.remove_prefix(at + (is_escape ? escape.size() : 1));
  }
  taken_.append(rest);
  text_.clear();
  return taken_;
}

status worksheet_handler::open(const xml_element& element) {
  if (in_cell_) {
    value_.open(element.name);
  } else if (in_row_) {
    return start_cell(element);
  } else if (element.name == "row") {
    in_row_ = wants_more_;
    const std::uint32_t stated = workbook_index(element.attribute("r"));
    row_ = stated > 0 ? stated : row_ + 1;
    next_column_ = 0;
  }
  return {};
}

status worksheet_handler::text(std::string_view piece) {
  value_.text(piece);
  return text_.size() + value_.size() > limits_.max_row_bytes ? row_too_large(row_, limits_) : status();
}

status worksheet_handler::close() {
  if (in_cell_) {
    in_cell_ = value_.close();
    return in_cell_ ? status() : finish_cell();
  }
  return std::exchange(in_row_, false) ? finish_row() : status();
}

status worksheet_handler::start_cell(const xml_element& element) {
  in_cell_ = true;
  const std::uint64_t stated = column_number(element.attribute("r"));
  if (stated > 0 && stated <= next_column_)
    return damaged_row(row_, "its cells are out of order");
  next_column_ = stated > 0 ? stated : next_column_ + 1;
  type_ = element.attribute("t");
  const std::uint32_t style = workbook_index(element.attribute("s"));
  format_ = style < lookups_.styles.size() ? lookups_.styles[style] : number_format();
  return {};
}

status worksheet_handler::finish_cell() {
  const std::string_view stored = value_.take();
  if (stored.empty())
    return {};
  const std::size_t start = text_.size();
  if (type_ == "s") {
    const std::uint32_t index = workbook_index(without_blanks(stored));
    if (index >= lookups_.string_ends.size())
      return damaged_row(row_, "a cell refers to a string that is not there");
    const std::size_t from = index == 0 ? 0 : lookups_.string_ends[index - 1];
    text_.append(lookups_.strings, from, lookups_.string_ends[index] - from);
  } else if (type_ == "b") {
    text_.append(stored == "0" || stored == "false" ? "false" : "true");
  } else if (type_.empty() || type_ == "n") {
    append_number(without_blanks(stored), format_, lookups_.dates_from_1904, text_);
  } else {
    text_.append(stored);
  }
  if (text_.size() == start)
    return {};
  if (text_.size() > limits_.max_row_bytes)
    return row_too_large(row_, limits_);
  if (next_column_ > limits_.max_columns)
    return too_many_columns(row_, limits_);
  cells_.push_back({.column = static_cast<std::uint32_t>(next_column_ - 1)});
  ends_.push_back(text_.size());
  return {};
}

status worksheet_handler::finish_row() {
  for (std::size_t i = 0, start = 0; i < cells_.size(); start = ends_[i++])
    cells_[i].text = std::string_view(text_).substr(start, ends_[i] - start);
  if (!without_blanks(text_).empty())
    wants_more_ = VITRINE_TRY(take_({row_, cells_}));
  text_.clear();
  ends_.clear();
  cells_.clear();
  return {};
}

}  // namespace vitrine::feeds
