#include "actors/feeds/formats/number_format.hpp"

#include <charconv>
#include <cmath>

#include <absl/strings/ascii.h>
#include <absl/time/civil_time.h>
#include <fmt/format.h>

namespace vitrine::feeds {
namespace {

/// The part of `code` for positive numbers, in lower case, without literal text, colours and locales.
std::string placeholders_of(std::string_view code) {
  std::string kept;
  for (std::size_t at = 0; at < code.size() && code[at] != ';'; ++at) {
    if (code[at] == '"' || code[at] == '[')
      at = std::min(code.size(), code.find(code[at] == '"' ? '"' : ']', at + 1));
    else if (code[at] == '\\' || code[at] == '_' || code[at] == '*')
      ++at;
    else
      kept.push_back(absl::ascii_tolower(static_cast<unsigned char>(code[at])));
  }
  return kept;
}

std::uint8_t count_zeros(std::string_view text) {
  return static_cast<std::uint8_t>(std::min<std::ptrdiff_t>(std::ranges::count(text, '0'), 30));
}

void append_moment(double days, number_format::meaning kind, bool from_1904, std::string& out) {
  // The 1900 system counts a 29 February 1900, which never was.
  const absl::CivilSecond start =
      from_1904 ? absl::CivilSecond(1904, 1, 1) : absl::CivilSecond(1899, 12, days < 60 ? 31 : 30);
  const std::string text = absl::FormatCivilTime(start + std::llround(days * 86'400));
  const std::size_t time_mark = text.find('T');
  if (kind == number_format::meaning::time && days < 1)
    out.append(text, time_mark + 1);
  else
    out.append(text, 0, text.ends_with("T00:00:00") ? time_mark : text.size());
}

/// Spreadsheets show 15 significant digits, which hides the error of binary fractions.
void append_decimal(double value, number_format format, std::string& out) {
  const int whole_digits = value == 0 ? 1 : static_cast<int>(std::floor(std::log10(std::abs(value)))) + 1;
  const std::string digits = fmt::format("{:.{}f}", std::abs(value), std::clamp(15 - whole_digits, 0, 30));
  const std::string_view whole = std::string_view(digits).substr(0, digits.find('.'));
  std::string_view fraction = std::string_view(digits).substr(std::min(digits.size(), whole.size() + 1));
  fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);
  fmt::format_to(std::back_inserter(out), "{}{:0>{}}", value < 0 ? "-" : "", whole, +format.whole_digits);
  if (!fraction.empty() || format.decimals > 0)
    fmt::format_to(std::back_inserter(out), ".{:0<{}}", fraction, +format.decimals);
}

}  // namespace

number_format number_format::from_code(std::string_view code) {
  const std::string text = placeholders_of(code);
  const auto has = [&](std::string_view any) { return text.find_first_of(any) != std::string::npos; };
  if (text.find("general") != std::string::npos || text.find("e+") != std::string::npos)
    return {};
  if (has("hs") && !has("#?"))
    return {has("yd") ? meaning::date : meaning::time};
  if (has("ymd") && !has("0#?"))
    return {meaning::date};
  const std::string_view whole = std::string_view(text).substr(0, text.find('.'));
  return {has("%") ? meaning::percent : meaning::number, count_zeros(whole),
          count_zeros(std::string_view(text).substr(whole.size()))};
}

number_format number_format::built_in(std::uint32_t id) {
  const auto within = [id](std::uint32_t first, std::uint32_t last) { return id >= first && id <= last; };
  if (within(18, 21) || within(32, 33) || within(45, 47))
    return {meaning::time};
  if (within(14, 22) || within(27, 36) || within(50, 58))
    return {meaning::date};
  if (within(9, 10))
    return from_code(id == 9 ? "0%" : "0.00%");
  return from_code(id == 2 || id == 4 || within(7, 8) || within(39, 40) || within(43, 44) ? "0.00" : "0");
}

void append_number(std::string_view stored, number_format format, bool dates_from_1904, std::string& out) {
  using meaning = number_format::meaning;
  constexpr double days_to_year_10000 = 2'957'004;
  double value = 0;
  const auto [end, problem] = std::from_chars(stored.data(), stored.data() + stored.size(), value);
  const bool is_moment = format.kind == meaning::date || format.kind == meaning::time;
  if (problem != std::errc() || end != stored.data() + stored.size() || !(std::abs(value) < 1e100)) {
    out.append(stored);
  } else if (is_moment && value >= 0 && value < days_to_year_10000) {
    append_moment(value, format.kind, dates_from_1904, out);
  } else if (format.kind == meaning::percent) {
    append_decimal(value * 100, format, out);
    out.push_back('%');
  } else if (format.decimals == 0 && stored.find_first_not_of("0123456789") == std::string_view::npos) {
    // A long id keeps the digits that floating point would lose.
    fmt::format_to(std::back_inserter(out), "{:0>{}}", stored, +format.whole_digits);
  } else {
    append_decimal(value, format, out);
  }
}

}  // namespace vitrine::feeds
