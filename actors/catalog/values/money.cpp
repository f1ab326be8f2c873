#include "actors/catalog/values/money.hpp"

#include <array>
#include <cstdint>
#include <string>

#include <unicode/ucurr.h>
#include <unicode/uenum.h>

namespace vitrine::catalog {
namespace {

/// An amount in units of 10^-18. Twenty times the largest still fits.
using exact_amount = unsigned __int128;

constexpr auto powers_of_ten = [] {
  std::array<std::uint64_t, max_amount_digits + 1> powers{1};
  for (std::size_t i = 1; i < powers.size(); ++i)
    powers[i] = powers[i - 1] * 10;
  return powers;
}();

std::optional<std::uint64_t> read_digits(std::string_view digits) {
  if (digits.empty() || digits.size() > max_amount_digits)
    return std::nullopt;
  std::uint64_t value = 0;
  for (const char digit : digits) {
    if (digit < '0' || digit > '9')
      return std::nullopt;
    value = value * 10 + (digit - '0');
  }
  return value;
}

std::optional<exact_amount> read_amount(std::string_view amount) {
  const auto point = amount.find('.');
  const std::string_view decimals = point == std::string_view::npos ? "0" : amount.substr(point + 1);
  const auto whole = read_digits(amount.substr(0, point));
  const auto fraction = read_digits(decimals);
  if (!whole || !fraction)
    return std::nullopt;
  return exact_amount{*whole} * powers_of_ten.back() +
         exact_amount{*fraction} * powers_of_ten[max_amount_digits - decimals.size()];
}

constexpr std::size_t letters = 26;

/// Where a code of three capitals stands among all such codes.
std::optional<std::size_t> code_rank(std::string_view code) {
  if (code.size() != 3)
    return std::nullopt;
  std::size_t rank = 0;
  for (const char letter : code) {
    if (letter < 'A' || letter > 'Z')
      return std::nullopt;
    rank = rank * letters + (letter - 'A');
  }
  return rank;
}

using places_by_rank = std::array<std::optional<std::uint8_t>, letters * letters * letters>;

places_by_rank list_currencies() {
  places_by_rank places{};
  UErrorCode outcome = U_ZERO_ERROR;
  const icu::LocalUEnumerationPointer codes(ucurr_openISOCurrencies(UCURR_ALL, &outcome));
  while (const char* next = uenum_next(codes.getAlias(), nullptr, &outcome)) {
    const std::string_view code = next;
    const std::u16string wide(code.begin(), code.end());
    // XXX stands for "no currency".
    if (const auto rank = code_rank(code); rank && code != "XXX")
      places[*rank] = ucurr_getDefaultFractionDigits(wide.c_str(), &outcome);
  }
  // Issued after the ICU release in Debian 12.
  for (const std::string_view code : {"XCG", "ZWG"})
    places[*code_rank(code)] = 2;
  return places;
}

bool is_within(const pb::Period& period, instant now) {
  const auto micros = to_micros(now);
  return (period.start() == 0 || micros >= period.start()) && (period.end() == 0 || micros < period.end());
}

}  // namespace

std::optional<int> currency_places(std::string_view code) {
  static const places_by_rank places = list_currencies();
  const auto rank = code_rank(code);
  return rank ? places[*rank] : std::nullopt;
}

bool is_currency(std::string_view code) {
  return currency_places(code).has_value();
}

bool is_zero(const pb::Money& money) {
  return read_amount(money.amount()) == exact_amount{0};
}

std::optional<std::strong_ordering> compare(const pb::Money& left, const pb::Money& right) {
  const auto left_amount = read_amount(left.amount());
  const auto right_amount = read_amount(right.amount());
  if (!left_amount || !right_amount || left.currency() != right.currency())
    return std::nullopt;
  return *left_amount <=> *right_amount;
}

std::optional<sale_standing> judge_sale(std::string_view sale_amount, std::string_view regular_amount) {
  const auto sale = read_amount(sale_amount);
  const auto regular = read_amount(regular_amount);
  if (!sale || !regular)
    return std::nullopt;
  if (*sale >= *regular)
    return sale_standing::not_lower;
  return *sale * 20 < *regular ? sale_standing::implausible : sale_standing::lower;
}

const pb::Money* current_price(const pb::Product& product, instant now) {
  if (!product.has_price())
    return nullptr;
  const auto& price = product.price();
  const auto& sale = product.sale_price();
  const bool on_sale = product.has_sale_price() && sale.currency() == price.currency() &&
                       is_within(product.sale_price_effective_date(), now) &&
                       judge_sale(sale.amount(), price.amount()) == sale_standing::lower;
  return on_sale ? &sale : &price;
}

}  // namespace vitrine::catalog
