#pragma once

#include <span>
#include <vector>

#include "actors/catalog/merge/field_set.hpp"
#include "messages/error.hpp"

// A serialised `pb::Product` is a sequence of fields, and joining fields gives a product again. So products
// are merged, patched and compared as spans of bytes, without being parsed.

namespace vitrine::catalog {

/// What a mask path names: one top-level field, all its repeats included, or one attribute.
struct field_value {
  int number = 0;
  /// Empty but for an attribute.
  std::string_view attribute{};
  /// With its tags.
  std::string_view bytes{};
  /// The text, or the serialised message, of a field that has a length.
  std::string_view content{};

  auto place() const { return std::pair(number, attribute); }
  std::string path() const;
};

/// In the order of `field_value::place`, each place once.
using field_values = std::vector<field_value>;

/// Views into `product`, whose fields and attributes must be in order, as the project always writes them.
result<field_values> split_product(std::string_view product);

std::string join_product(std::span<const field_value> values);

field_set fields_in(std::span<const field_value> values);

/// `base`, with what `paths` cover taken from `changes`. A path with no value there is cleared.
result<std::string> patch_product(std::string_view base, std::string_view changes, const path_set& paths);

/// The paths at which two products differ.
result<std::vector<std::string>> differing_paths(std::string_view left, std::string_view right);

}  // namespace vitrine::catalog
