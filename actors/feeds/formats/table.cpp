#include "actors/feeds/formats/table.hpp"

#include <vector>

#include <fmt/format.h>

#include "actors/feeds/formats/text.hpp"

namespace vitrine::feeds {
namespace {

std::vector<std::string_view> header_names(std::span<const cell> row) {
  std::vector<std::string_view> names(row.empty() ? 0 : row.back().column + 1);
  for (const cell& next : row)
    names[next.column] = without_blanks(next.text);
  return names;
}

}  // namespace

unsigned score_as_header(std::span<const cell> row, record_sink& sink) {
  return sink.header_score(header_names(row));
}

status table_writer::add(record row) {
  while (!row.cells.empty() && without_blanks(row.cells.back().text).empty())
    row.cells = row.cells.first(row.cells.size() - 1);
  if (row.cells.empty() && (row.fault.empty() || columns_ == 0))
    return {};
  const std::size_t width = row.cells.empty() ? 0 : row.cells.back().column + 1;
  if (columns_ == 0) {
    columns_ = width;
    for (const std::string_view name : header_names(row.cells))
      VITRINE_TRY(sink_.column(name));
    return {};
  }
  if (width <= columns_) [[likely]]
    return sink_.add(row);

  const std::string fault = fmt::format("The row has {} cells, but the header has {}", width, columns_);
  while (!row.cells.empty() && row.cells.back().column >= columns_)
    row.cells = row.cells.first(row.cells.size() - 1);
  return sink_.add({row.line, row.cells, row.fault.empty() ? fault : row.fault});
}

}  // namespace vitrine::feeds
