#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "actors/feeds/rows/words.hpp"

// `pb::Product` as plain tables, so that reading and exporting rows needs no reflection.

namespace vitrine::feeds {

enum class value_kind : std::uint8_t { text, link, word, gtin, flag, count, date, money, period, structure };

/// A field of a product, or a part of a structured field.
struct field_spec {
  /// Empty for a number that no field has.
  std::string_view name{};
  int number = 0;
  value_kind kind = value_kind::text;
  bool repeated = false;
  vocabulary words{};
  /// The fields of a structure, a sum of money or a period, numbered from 1 without gaps.
  std::vector<field_spec> parts{};
};

/// No structure has more parts.
constexpr std::size_t max_parts = 15;

/// Indexed by field number.
std::span<const field_spec> product_schema();

}  // namespace vitrine::feeds
