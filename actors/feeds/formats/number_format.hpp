#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace vitrine::feeds {

/// What a workbook's number format says about a cell's meaning. Grouping, currency signs and rounding are
/// decoration, and are left out.
struct number_format {
  enum class meaning : std::uint8_t { number, percent, date, time };

  meaning kind = meaning::number;
  /// The fewest digits before and after the point.
  std::uint8_t whole_digits = 1;
  std::uint8_t decimals = 0;

  /// From a code such as "0.00" or "yyyy-mm-dd".
  static number_format from_code(std::string_view code);

  /// One of those that a workbook uses without defining them.
  static number_format built_in(std::uint32_t id);
};

/// Appends the number `stored` as plain decimal text, or as an ISO 8601 date or time.
void append_number(std::string_view stored, number_format format, bool dates_from_1904, std::string& out);

}  // namespace vitrine::feeds
