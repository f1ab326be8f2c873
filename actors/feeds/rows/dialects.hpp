#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>

#include "actors/feeds/rows/targets.hpp"

// What each platform calls its columns, where that differs from Google's names.

namespace vitrine::feeds {

/// An empty column by which a CSV export says that a cell's first apostrophe only keeps it from being a
/// formula.
constexpr std::string_view apostrophe_marker = "vitrine_apostrophe_escapes";

enum alias_trait : std::uint8_t {
  /// See `target::is_fallback`.
  fallback = 1,
  /// See `target::is_own`.
  own = 2,
  /// The column lands in `attributes` as well.
  kept = 4,
  html = 8,
};

struct alias {
  /// Compared by `name_key`. A '#' stands for a number, which orders such columns.
  std::string_view column;
  /// As `parse_mapped_target` takes it. Empty drops the column, unless there is a `role`.
  std::string_view field{};
  std::uint8_t traits = 0;
  std::optional<input> role{};
  std::string_view unit{};
};

/// How rows relate to products.
enum class row_layout {
  /// A row is a product.
  flat,
  /// Rows that share a handle are the variants and images of one product, described on the first.
  by_handle,
  /// A variant's row names the row of its parent.
  by_parent,
};

struct dialect {
  std::string_view name;
  /// It is recognised by any of these sets of column keys, with spaces between. "!key" must be absent.
  std::span<const std::string_view> signatures{};
  std::span<const alias> aliases{};
  row_layout layout = row_layout::flat;
  /// What stands between `shop_url` and a product's handle or id.
  std::string_view link_path{};
};

/// In the order of recognition. The last is Google's, whose aliases hold in all the others.
std::span<const dialect> dialects();

/// Null if no dialect has this name.
const dialect* find_dialect(std::string_view name);

const dialect& recognise_dialect(const std::set<std::string, std::less<>>& column_keys);

struct alias_match {
  /// Nothing for a column that is dropped.
  std::optional<target> to{};
  bool is_kept = false;
};

/// What `language` makes of the column with this `name_key`, if it has a name of its own for it.
std::optional<alias_match> match_alias(const dialect& language, const std::string& column_key);

}  // namespace vitrine::feeds
