#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "messages/product.pb.h"

// Where a column's values go.

namespace vitrine::feeds {

/// What a value may be besides a field of `pb::Product`, numbered on from its fields.
enum input : std::uint8_t {
  attribute_input = pb::Product::kAttributesFieldNumber,
  /// The currency of the row's prices.
  currency_input,
  /// The regular price, where `price` holds what is charged.
  compare_at_input,
  /// A count, or yes or no, that gives the availability.
  stock_input,

  // The rest occur in shop exports only, and never reach the converter.
  handle_input,
  parent_input,
  kind_input,
  published_input,
  visibility_input,
  option_name_input,
  option_value_input,
  tracker_input,
  oversell_input,
  gallery_input,
};

constexpr std::size_t converted_inputs = handle_input;

/// How the text of a value is to be read. These combine.
enum reading_flag : std::uint8_t {
  /// Commas separate repeats.
  as_list = 1,
  as_html = 2,
  /// A point is a decimal mark, as in the API's own sums of money.
  as_decimal = 4,
};

struct target {
  /// A field number or an `input`.
  std::uint8_t field = 0;
  /// The number of a structure's part, or zero for the whole.
  std::uint8_t part = 0;
  /// The number of a side of a `pb::Money` or `pb::Period`, or zero for the whole.
  std::uint8_t leaf = 0;
  std::uint8_t flags = 0;
  /// An attribute's name. For a structure in one cell, the numbers of its parts if the header orders them.
  std::string label{};
  /// Orders the columns of one field, as in "image[2].url".
  std::uint16_t order = 0;
  /// Used only if the row has nothing else for the field.
  bool is_fallback = false;
  /// In a shop export, a variant does not inherit it.
  bool is_own = false;
  /// In a shop export, what follows a bare number.
  std::string_view unit{};

  /// Whether both are the whole of one field or attribute.
  bool is_same_field(const target& other) const {
    return field == other.field && part == 0 && leaf == 0 &&
           (field != attribute_input || label == other.label);
  }
};

/// The target of a column under Google's names, in any case or spacing: "Sale Price", "shipping/price",
/// "shipping(country:price)", "additional_image_link[2]" or "attributes.NAME".
std::optional<target> parse_target(std::string_view name);

/// As `parse_target`, and also "currency", "compare_at_price" and "stock": what a mapping or a rule may name.
std::optional<target> parse_mapped_target(std::string_view name);

/// Short enough for an XML name even with every byte escaped.
constexpr std::size_t max_attribute_name_bytes = 200;

/// The attribute of this name, cut to the limit and without what no text may hold.
target attribute_target(std::string_view name);

/// The field that `to` writes, named as in a mask. Empty if it writes none by itself.
std::string path_of(const target& to);

}  // namespace vitrine::feeds
