#include "actors/feeds/rows/gtin.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace vitrine::feeds {
namespace {

char check_digit(std::string_view body) {
  int sum = 0;
  for (std::size_t i = 0; i < body.size(); ++i)
    sum += (body[i] - '0') * ((body.size() - i) % 2 == 1 ? 3 : 1);
  return static_cast<char>('0' + (10 - sum % 10) % 10);
}

bool has_right_check_digit(std::string_view digits) {
  return check_digit(digits.substr(0, digits.size() - 1)) == digits.back();
}

bool is_isbn_10(std::string_view code) {
  if (code.size() != 10 || !std::ranges::all_of(code.substr(0, 9), is_digit))
    return false;
  int sum = 0;
  for (int i = 0; i < 9; ++i)
    sum += (code[i] - '0') * (i + 1);
  return to_upper(code.back()) == "0123456789X"[sum % 11];
}

/// The twelve digits that the eight of a UPC-E abbreviate. The seventh says where zeros were left out.
std::string expand_upc_e(std::string_view code) {
  const char layout = code[6];
  if (layout <= '2')
    return fmt::format("{}{}0000{}{}", code.substr(0, 3), layout, code.substr(3, 3), code[7]);
  if (layout <= '4') {
    const std::size_t maker = layout == '3' ? 4 : 5;
    return fmt::format("{}00000{}{}", code.substr(0, maker), code.substr(maker, 6 - maker), code[7]);
  }
  return fmt::format("{}0000{}", code.substr(0, 6), code.substr(6));
}

/// Whether GS1 keeps the code's prefix for use within one shop, or for coupons.
bool is_restricted(std::string_view digits) {
  if (digits.size() == 14)
    digits.remove_prefix(1);
  if (digits.size() == 12)
    return digits[0] == '2' || digits[0] == '4';
  return std::ranges::any_of(std::initializer_list<std::string_view>{"02", "04", "2", "98", "99"},
                             [&](std::string_view prefix) { return digits.starts_with(prefix); });
}

/// Without the marks that group digits, or that make a spreadsheet keep them as text.
std::string bare_code(std::string_view text) {
  if (text.ends_with(".0"))
    text.remove_suffix(2);
  std::string code;
  for (const char c : text)
    if (c != ' ' && c != '-' && c != '\'' && c != '=' && c != '"')
      code += c;
  return code;
}

}  // namespace

reading<gtin> read_gtin(std::string_view text) {
  gtin read{bare_code(text)};
  auto& digits = read.digits;
  if (is_isbn_10(digits)) {
    digits = "978" + digits.substr(0, 9);
    digits += check_digit(digits);
  }
  if (!std::ranges::all_of(digits, is_digit)) {
    const bool is_rounded = digits.find("E+") != std::string::npos || digits.find("e+") != std::string::npos;
    return flawed("invalid_gtin", text,
                  is_rounded ? "lost digits in a spreadsheet. Format the column as text and enter it again."
                             : "is not a GTIN. Write its 8, 12, 13 or 14 digits.");
  }
  if (digits.size() == 8 && (digits[0] == '0' || (digits[0] == '1' && !has_right_check_digit(digits))))
    if (auto expanded = expand_upc_e(digits); has_right_check_digit(expanded))
      digits = std::move(expanded);
  read.lost_zero = digits.size() == 11 && has_right_check_digit(digits);
  if (read.lost_zero)
    digits.insert(0, "0");
  if (digits.size() != 8 && (digits.size() < 12 || digits.size() > 14))
    return flawed("invalid_gtin", text,
                  fmt::format("has {} digits. A GTIN has 8, 12, 13 or 14.", digits.size()));
  if (!has_right_check_digit(digits))
    return flawed("invalid_gtin", text, "has a wrong check digit. Compare it with the barcode.");
  if (is_restricted(digits) || digits.find_first_not_of('0') == std::string::npos)
    return flawed("invalid_gtin", text,
                  "is in a range kept for coupons or for use within a shop. Give the maker's GTIN, or none.");
  return read;
}

}  // namespace vitrine::feeds
