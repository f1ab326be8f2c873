#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace vitrine::bench {

constexpr std::array<std::string_view, 12> column_names = {
    "id",           "title", "description", "link",      "image_link",   "price",
    "availability", "brand", "gtin",        "condition", "product_type", "color"};

using sample_row = std::array<std::string, column_names.size()>;

/// SplitMix64. Unlike the standard distributions, it gives the same numbers with every library.
class dice {
 public:
  explicit dice(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next();
  std::uint64_t below(std::uint64_t limit) { return next() % limit; }

 private:
  std::uint64_t state_;
};

/// Invents products. A row depends only on the seed and its number.
class sample_shop {
 public:
  explicit sample_shop(std::uint64_t seed);

  /// A `changed` row differs only in its price.
  sample_row row(std::uint64_t number, bool changed) const;

 private:
  std::string words(dice& random, std::uint64_t count, bool capitalised) const;
  std::string description(dice& random) const;

  std::uint64_t seed_;
  /// The commonest first.
  std::vector<std::string> vocabulary_;
};

}  // namespace vitrine::bench
