#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "actors/feeds/formats/number_format.hpp"
#include "actors/feeds/formats/records.hpp"
#include "actors/feeds/formats/xml_parser.hpp"

namespace vitrine::feeds {

/// What the cells of a workbook refer to by number.
struct workbook_lookups {
  /// The shared strings, end to end, and where each one ends.
  std::string strings;
  std::deque<std::size_t> string_ends;
  std::vector<number_format> styles;
  bool dates_from_1904 = false;
};

/// Zero for what is not a number.
std::uint32_t workbook_index(std::string_view text);

/// Gathers the text of a string or cell: that of <t> and <v>, but not of formulas and phonetic guides.
class cell_text {
 public:
  void open(std::string_view name);
  void text(std::string_view piece);
  /// False once the element around the text has closed.
  bool close();

  std::size_t size() const { return text_.size(); }

  /// The text, with escapes such as "_x000D_" resolved. It lasts until the next call.
  std::string_view take();

 private:
  std::string text_;
  std::string taken_;
  std::size_t depth_ = 0;
  bool is_phonetic_ = false;
  bool is_wanted_ = false;
};

/// Turns a worksheet's XML into rows of text.
class worksheet_handler final : public xml_handler {
 public:
  /// Takes a row that is not empty, and says whether it wants more.
  using row_taker = std::function<result<bool>(const record&)>;

  worksheet_handler(const workbook_lookups& lookups, const config::feed_limits& limits, row_taker take)
      : lookups_(lookups), limits_(limits), take_(std::move(take)) {}

  status open(const xml_element& element) override;
  status text(std::string_view piece) override;
  status close() override;
  bool has_enough() const override { return !wants_more_; }

 private:
  status start_cell(const xml_element& element);
  status finish_cell();
  status finish_row();

  const workbook_lookups& lookups_;
  const config::feed_limits& limits_;
  row_taker take_;
  bool wants_more_ = true;
  bool in_row_ = false;
  bool in_cell_ = false;
  std::uint64_t row_ = 0;
  std::uint64_t next_column_ = 0;
  std::string type_;
  number_format format_;
  cell_text value_;
  /// The row's cells, end to end, and where each one ends.
  std::string text_;
  std::vector<std::size_t> ends_;
  std::vector<cell> cells_;
};

}  // namespace vitrine::feeds
