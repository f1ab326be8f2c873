#include "actors/feeds/rows/prices.hpp"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

namespace vitrine::feeds {
namespace {

struct currency_symbol {
  std::string_view symbol;
  /// What it means when nothing else is known, or empty if it is ambiguous.
  std::string_view usual;
  /// The other currencies that use it.
  std::string_view shared_with{};
};

constexpr auto currency_symbols = std::to_array<currency_symbol>({
    {"€", "EUR"},
    {"euro", "EUR"},
    {"₹", "INR"},
    {"₽", "RUB"},
    {"₩", "KRW"},
    {"원", "KRW"},
    {"円", "JPY"},
    {"₺", "TRY"},
    {"tl", "TRY"},
    {"₴", "UAH"},
    {"грн", "UAH"},
    {"₪", "ILS"},
    {"₫", "VND"},
    {"฿", "THB"},
    {"₱", "PHP"},
    {"₦", "NGN"},
    {"₸", "KZT"},
    {"zł", "PLN"},
    {"kč", "CZK"},
    {"ft", "HUF"},
    {"r$", "BRL"},
    {"us$", "USD"},
    {"ca$", "CAD"},
    {"a$", "AUD"},
    {"au$", "AUD"},
    {"nz$", "NZD"},
    {"hk$", "HKD"},
    {"mx$", "MXN"},
    {"s$", "SGD"},
    {"nt$", "TWD"},
    {"rm", "MYR"},
    {"rp", "IDR"},
    {"£", "GBP", "EGP FKP GIP LBP SHP SSP SYP"},
    {"$", "", "ARS AUD BBD BMD BSD BZD CAD CLP COP DOP FJD HKD JMD MXN NAD NZD SGD TTD TWD USD UYU XCD"},
    {"c$", "", "CAD NIO"},
    {"¥", "", "CNY JPY"},
    {"￥", "", "CNY JPY"},
    {"元", "", "CNY TWD"},
    {"kr", "", "DKK ISK NOK SEK"},
    {"fr", "", "CHF XAF XOF XPF"},
    {"r", "", "ZAR"},
    {"rs", "", "INR LKR MUR NPR PKR"},
    {"lei", "", "MDL RON"},
    {"руб", "", "BYN RUB"},
});

using currency_code = std::array<char, 3>;

std::string_view view_of(const currency_code& code) {
  return {code.data(), code.size()};
}

currency_code code_of(std::string_view letters) {
  return {to_upper(letters[0]), to_upper(letters[1]), to_upper(letters[2])};
}

/// The currency that a code or symbol stands for, where `expected` is the likely one.
reading<currency_code> read_currency(std::string_view mark, std::string_view expected,
                                     std::string_view text) {
  if (mark.size() == 3 && catalog::is_currency(view_of(code_of(mark))))
    return code_of(mark);
  if (mark.ends_with('.'))
    mark.remove_suffix(1);
  for (const auto& [symbol, usual, shared_with] : currency_symbols) {
    if (mark.size() != symbol.size() || !starts_with_any_case(mark, symbol))
      continue;
    if (expected.size() == 3 && shared_with.find(expected) != std::string_view::npos)
      return code_of(expected);
    if (!usual.empty())
      return code_of(usual);
    return flawed("ambiguous_currency", text,
                  "has a symbol that does not settle its currency. Write the ISO 4217 code, or set the "
                  "feed's `currency`.");
  }
  return flawed(
      "invalid_price", text,
      fmt::format("is not a price: {} is no ISO 4217 currency. Write it like 15.00 EUR.", in_quotes(mark)));
}

reading<currency_code> settle_currency(std::string_view mark, const price_context& context,
                                       std::string_view text) {
  if (!context.stated_currency.empty()) {
    auto stated = read_currency(context.stated_currency, context.default_currency, text);
    if (!stated || mark.empty())
      return stated;
    auto named = read_currency(mark, view_of(*stated), text);
    if (named && *named != *stated)
      return flawed(
          "ambiguous_currency", text,
          fmt::format("contradicts the row's currency, {}. Correct one of them.", view_of(*stated)));
    return named;
  }
  if (mark.empty() && context.default_currency.empty())
    return flawed(
        "missing_currency", text,
        "names no currency. Write it like 15.00 EUR, or set `currency` on the feed or the catalog.");
  return read_currency(mark.empty() ? context.default_currency : mark, context.default_currency, text);
}

/// A number's digits, and the marks between them.
struct marked_number {
  std::array<char, 4 * catalog::max_amount_digits> digits{};
  std::size_t size = 0;
  /// '.', ',', or ' ' for any mark that can only group.
  std::array<char, 12> marks{};
  /// How many digits stand before each mark.
  std::array<std::size_t, 12> offsets{};
  std::size_t mark_count = 0;
};

std::size_t grouping_mark_bytes(std::string_view text) {
  for (const std::string_view mark : {" ", "'", "\u00a0", "\u2009", "\u202f", "\u2019"})
    if (text.starts_with(mark))
      return mark.size();
  return 0;
}

std::optional<marked_number> scan_number(std::string_view text) {
  marked_number number;
  while (!text.empty()) {
    const char c = text.front();
    if (is_digit(c) && number.size < number.digits.size()) {
      number.digits[number.size++] = c;
      text.remove_prefix(1);
      continue;
    }
    const bool may_be_decimal = c == '.' || c == ',';
    const auto bytes = may_be_decimal ? 1 : grouping_mark_bytes(text);
    if (bytes == 0 || number.mark_count == number.marks.size())
      return std::nullopt;
    number.marks[number.mark_count] = may_be_decimal ? c : ' ';
    number.offsets[number.mark_count++] = number.size;
    text.remove_prefix(bytes);
  }
  return number;
}

/// Whether the first `count` marks group `whole_size` digits in thousands, or in India's way (1,23,456).
bool is_well_grouped(const marked_number& number, std::size_t count, std::size_t whole_size) {
  if (count == 0)
    return true;
  if (number.offsets[0] == 0 || number.offsets[0] > 3 || number.digits[0] == '0' ||
      whole_size - number.offsets[count - 1] != 3)
    return false;
  for (std::size_t i = 1; i < count; ++i) {
    const auto width = number.offsets[i] - number.offsets[i - 1];
    if (number.marks[i] != number.marks[0] || (width != 3 && (width != 2 || number.marks[0] != ',')))
      return false;
  }
  return true;
}

/// Whether the last mark is a decimal mark, or nothing if it could as well group thousands.
std::optional<bool> ends_in_decimals(const marked_number& number, char decimal_mark, int places) {
  const auto count = number.mark_count;
  if (count == 0 || number.marks[count - 1] == ' ')
    return false;
  const char last = number.marks[count - 1];
  if (count > 1)
    return last != number.marks[count - 2];
  if (!is_well_grouped(number, 1, number.size))
    return true;
  if (decimal_mark != 0)
    return last == decimal_mark;
  if (last == '.' && places == 3)
    return true;
  if (last == ',' && places == 0)
    return false;
  return std::nullopt;
}

struct price_text {
  std::string_view number;
  std::string_view mark;
};

std::optional<price_text> split_price(std::string_view text) {
  std::size_t first = std::ranges::find_if(text, is_digit) - text.begin();
  if (first == text.size())
    return std::nullopt;
  std::size_t end = text.size();
  while (!is_digit(text[end - 1]))
    --end;
  // ".99" starts at its point, but the point of "Fr.99" ends the symbol.
  const auto lead = text.substr(0, first);
  const bool ends_symbol = first > 1 && is_letter(text[first - 2]) && lead.ends_with('.') && first < 4;
  if ((lead.ends_with('.') || lead.ends_with(',')) && !ends_symbol)
    --first;
  const auto before = trim(text.substr(0, first));
  auto after = text.substr(end);
  if (after.starts_with(",-") || after.starts_with(".-"))
    after.remove_prefix(2);
  after = trim(after);
  // "$5.00 CAD" is the one way to name a currency on both sides.
  if (!before.empty() && !after.empty() && before != "$" && before != "€" && before != "£" && before != "¥")
    return std::nullopt;
  return price_text{text.substr(first, end - first), after.empty() ? before : after};
}

}  // namespace

price::price(std::string_view whole, std::string_view fraction, std::string_view currency, std::size_t places)
    : currency_(code_of(currency)) {
  whole.remove_prefix(std::min(whole.find_first_not_of('0'), whole.size()));
  fraction = fraction.substr(0, fraction.find_last_not_of('0') + 1);
  auto* end = std::ranges::copy(whole.empty() ? "0" : whole, amount_.data()).out;
  if (places > 0 || !fraction.empty()) {
    *end++ = '.';
    end = std::ranges::copy(fraction, end).out;
    end = std::fill_n(end, places - std::min(places, fraction.size()), '0');
  }
  amount_size_ = end - amount_.data();
}

reading<price> read_price(std::string_view text, const price_context& context) {
  const auto not_a_price = [&] {
    return flawed("invalid_price", text, "is not a price. Write it like 15.00 EUR.");
  };
  const auto parts = split_price(text);
  const auto number = parts ? scan_number(parts->number) : std::nullopt;
  if (!number)
    return not_a_price();
  if (parts->mark.starts_with('-') || parts->mark.ends_with('-'))
    return flawed("invalid_price", text, "is negative. A price is zero or more.");
  const auto currency = settle_currency(parts->mark, context, text);
  if (!currency)
    return tl::unexpected(currency.error());
  const int places = catalog::currency_places(view_of(*currency)).value_or(2);
  const auto has_decimals = ends_in_decimals(*number, context.decimal_mark, places);
  if (!has_decimals)
    return flawed(
        "ambiguous_price", text,
        "is ambiguous: its mark may set off thousands or decimals. Set the feed's `decimal_mark` to "
        "\".\" or \",\".");
  const auto groups = number->mark_count - (*has_decimals ? 1 : 0);
  const std::string_view digits(number->digits.data(), number->size);
  const auto whole = digits.substr(0, *has_decimals ? number->offsets[groups] : digits.size());
  const auto fraction = digits.substr(whole.size());
  if (!is_well_grouped(*number, groups, whole.size()) ||
      std::max(whole.size(), fraction.size()) > catalog::max_amount_digits)
    return not_a_price();
  return price(whole, fraction, view_of(*currency), places);
}

}  // namespace vitrine::feeds
