#pragma once

#include <array>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "actors/feeds/rows/dates.hpp"
#include "actors/feeds/rows/draft.hpp"
#include "actors/feeds/rows/prices.hpp"
#include "actors/feeds/rows/rows.hpp"
#include "actors/feeds/rows/schema.hpp"

namespace vitrine::feeds {

/// The text of one value: whole, or the two sides of a sum of money or of a period.
struct value_text {
  /// Indexed by `target::leaf`.
  std::array<std::string_view, 3> leaves{};
  std::uint8_t flags = 0;

  void add(const packed_value& value) {
    if (leaves.at(value.leaf).empty())
      leaves[value.leaf] = value.text;
    flags |= value.flags;
  }

  std::string_view whole() const { return leaves[0]; }
  bool empty() const { return leaves[0].empty() && leaves[1].empty() && leaves[2].empty(); }
};

void put_price(int field, const price& value, std::string& out);

/// Reads the values of one row, writes those it understands in wire format, and reports the rest.
class value_writer {
 public:
  static constexpr std::size_t max_issues_per_row = 32;

  value_writer(const row_settings& settings, std::vector<pb::Issue>& issues);

  /// Starts a row. `stated_currency` is its currency column, if any.
  void start(std::string_view stated_currency);

  /// Reports a value that is kept.
  void doubt(const field_spec& field, flaw why);

  /// Reports a value that is left out.
  void lose(const field_spec& field, flaw why);

  /// Which of the row's issues is the first of a lost value.
  std::optional<std::size_t> first_loss() const { return first_loss_; }

  /// The text without HTML, if so flagged, and without control characters. It lasts as long as the row.
  std::string_view plain_text(const field_spec& field, std::string_view text, std::uint8_t flags);

  /// Reads a price of `field`. The row's first price lends its currency to those that name none.
  std::optional<price> read_money(const field_spec& field, const value_text& value);

  std::optional<period> read_dates(const field_spec& field, const value_text& value);

  /// Writes one value as `spec`, which is `field` or a part of it, but not a structure.
  void write(const field_spec& field, const field_spec& spec, const value_text& value, std::string& out);

  /// Writes all the values of a structured field.
  void write_structures(const field_spec& field, std::span<const packed_value> values, std::string& out);

  /// Writes a period that `read_dates` gave.
  static void put_period(int field, period value, std::string& out);

 private:
  using part_texts = std::array<value_text, max_parts + 1>;

  void write_plain(const field_spec& field, const field_spec& spec, std::string_view text, std::string& out);
  void write_spelled_structures(const field_spec& field, const packed_value& value, std::string& out);
  void write_structure(const field_spec& field, const part_texts& parts, std::string& out);

  std::vector<pb::Issue>& issues_;
  std::optional<std::size_t> first_loss_;
  std::string feed_currency_;
  char decimal_mark_;
  date_reader dates_;
  std::string_view stated_currency_;
  std::optional<price> first_price_;
  draft kept_;
  /// Variants follow one another with the same description.
  std::string last_html_;
  std::string last_stripped_;
  std::string link_;
  std::string structure_;
  bool has_structure_ = false;
};

}  // namespace vitrine::feeds
