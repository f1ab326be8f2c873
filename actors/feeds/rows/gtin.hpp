#pragma once

#include <string>
#include <string_view>

#include "actors/feeds/rows/spelling.hpp"

namespace vitrine::feeds {

struct gtin {
  /// 8, 12, 13 or 14 of them, with a right check digit.
  std::string digits{};
  /// It had 11 digits, as when a spreadsheet takes a UPC for a number.
  bool lost_zero = false;
};

/// Reads a GTIN with or without spaces and dashes. A UPC-E or an ISBN-10 is expanded.
reading<gtin> read_gtin(std::string_view text);

}  // namespace vitrine::feeds
