#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "actors/feeds/rows/draft.hpp"
#include "actors/feeds/rows/rows.hpp"
#include "actors/feeds/rows/value_writer.hpp"

namespace vitrine::feeds {

/// A hash of all that conversion depends on besides the row, this program's own rules included.
std::uint64_t conversion_seed(const row_settings& settings);

/// Makes a product of a packed row, with the rules that span fields. Fields are written in the order of their
/// numbers, so the bytes are those that protobuf would give.
class converter {
 public:
  explicit converter(const row_settings& settings);

  const converted_row& convert(std::string_view id, std::string_view cells);

  /// The issue of the first value that the last row lost, or null.
  const pb::Issue* first_loss() const;

 private:
  using values = std::span<const packed_value>;

  /// Fields that may be written, by number. Bit zero stands for the attribute of further product types.
  using permissions = std::bitset<converted_inputs>;
  friend std::uint64_t conversion_seed(const row_settings& settings);
  static permissions permissions_of(const row_settings& settings);

  void index_values();
  void expect(int field);
  value_text single(const field_spec& field, values given);
  void settle_prices();
  void apply_compare_at_price();
  void write_field(const field_spec& field, values given);
  void write_list(const field_spec& field, values given);
  void write_availability(const field_spec& field, values given);
  void write_images(const field_spec& field, values given);
  void write_gtins(const field_spec& field, values given);
  void write_attributes(const field_spec& field, values given);

  std::span<const field_spec> schema_ = product_schema();
  permissions allowed_;
  converted_row row_;
  value_writer writer_;

  // The state of one row, kept to reuse its memory.
  std::vector<packed_value> values_;
  std::array<values, converted_inputs> by_field_{};
  /// The fields that are still to be written, as bits.
  std::array<std::uint64_t, 2> expected_{};
  std::optional<price> price_;
  std::optional<price> sale_price_;
  period sale_period_;
  std::string_view first_image_;
  std::vector<std::string_view> more_images_;
  std::string first_gtin_;
  std::vector<std::string> more_gtins_;
  std::vector<packed_value> attributes_;
  std::string joined_;
  std::string pair_;
};

}  // namespace vitrine::feeds
