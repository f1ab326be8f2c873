#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "actors/catalog/values/money.hpp"
#include "actors/feeds/rows/spelling.hpp"

namespace vitrine::feeds {

/// The two texts of a `pb::Money`, held without allocating.
class price {
 public:
  /// Drops needless zeros and pads to the currency's `places`. Each side has at most `max_amount_digits`.
  price(std::string_view whole, std::string_view fraction, std::string_view currency, std::size_t places);

  std::string_view amount() const { return {amount_.data(), amount_size_}; }
  std::string_view currency() const { return {currency_.data(), currency_.size()}; }

 private:
  std::array<char, 2 * catalog::max_amount_digits + 1> amount_{};
  std::uint8_t amount_size_ = 0;
  std::array<char, 3> currency_{};
};

/// What is known about a price besides its text.
struct price_context {
  /// A code or symbol given apart from the amount, which the text must not contradict.
  std::string_view stated_currency{};
  /// The code for a price that names none. It also settles a symbol such as "$".
  std::string_view default_currency{};
  /// '.' or ',' to settle amounts such as 1,299, or zero.
  char decimal_mark = 0;
};

/// Reads "1.299,95 EUR", "USD 5", "€9.50" and the like.
reading<price> read_price(std::string_view text, const price_context& context);

}  // namespace vitrine::feeds
