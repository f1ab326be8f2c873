#pragma once

#include <compare>
#include <cstddef>
#include <optional>
#include <string_view>

#include "messages/product.pb.h"
#include "messages/time.hpp"

namespace vitrine::catalog {

/// The most digits that an amount may have before its decimal point, and after it.
constexpr std::size_t max_amount_digits = 18;

/// Whether `code` is an ISO 4217 code in upper case.
bool is_currency(std::string_view code);

/// The usual number of decimal places of a currency, or nothing if `code` is none.
std::optional<int> currency_places(std::string_view code);

/// Whether the amount is a number, and zero.
bool is_zero(const pb::Money& money);

/// Nothing if the currencies differ or an amount is not a number.
std::optional<std::strong_ordering> compare(const pb::Money& left, const pb::Money& right);

enum class sale_standing {
  lower,
  not_lower,
  /// Under 5% of the price, so more likely a monthly instalment or a slip than a sale.
  implausible,
};

/// How a sale amount stands to the regular amount, in one currency. Nothing if either is not a number.
std::optional<sale_standing> judge_sale(std::string_view sale_amount, std::string_view regular_amount);

/// What a buyer pays at `now`: the sale price if it is within its window, in the price's currency and
/// `sale_standing::lower`, else the price. Null without a price.
const pb::Money* current_price(const pb::Product& product, instant now);

}  // namespace vitrine::catalog
