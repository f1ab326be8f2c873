#include "actors/feeds/rows/targets.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "actors/catalog/values/fields.hpp"
#include "actors/feeds/rows/schema.hpp"
#include "actors/feeds/rows/spelling.hpp"

namespace vitrine::feeds {
namespace {

const field_spec* find_product_field(std::string_view name) {
  static const auto by_key = [] {
    std::map<std::string, const field_spec*> fields;
    for (const auto& field : product_schema())
      if (field.number != 0 && field.number != attribute_input)
        fields.emplace(name_key(field.name), &field);
    return fields;
  }();
  const auto found = by_key.find(name_key(name));
  return found == by_key.end() ? nullptr : found->second;
}

const field_spec* find_part(const field_spec& whole, std::string_view name) {
  const auto key = name_key(starts_with_any_case(name, "g:") ? name.substr(2) : name);
  const auto found =
      std::ranges::find(whole.parts, key, [](const auto& part) { return name_key(part.name); });
  return found == whole.parts.end() ? nullptr : &*found;
}

std::uint16_t order_after(std::string_view digits) {
  std::uint16_t index = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), index);
  return index + 1;
}

/// Reads "country:price" into the label of `to`.
std::optional<target> with_part_order(target to, const field_spec& field, std::string_view names) {
  while (!names.empty()) {
    const auto name = names.substr(0, names.find(':'));
    const auto* part = find_part(field, name);
    // A part that products do not have is skipped.
    to.label += static_cast<char>(part == nullptr ? 0 : part->number);
    names.remove_prefix(std::min(name.size() + 1, names.size()));
  }
  return field.kind == value_kind::structure && to.label.size() <= 2 * max_parts ? std::optional(to)
                                                                                 : std::nullopt;
}

/// Follows "/price/amount" down from `field`.
std::optional<target> with_path(target to, const field_spec* field, std::string_view path) {
  while (!path.empty()) {
    path.remove_prefix(1);
    const auto name = path.substr(0, path.find_first_of("./"));
    const auto* part = find_part(*field, name);
    if (part == nullptr)
      return std::nullopt;
    (field->kind == value_kind::structure ? to.part : to.leaf) = part->number;
    field = part;
    path.remove_prefix(name.size());
  }
  return to;
}

/// Reads "additional_image_link_2".
std::optional<target> parse_numbered(std::string_view name) {
  const auto stem = name.substr(0, name.find_last_not_of("0123456789") + 1);
  const auto* field = find_product_field(stem);
  if (field == nullptr || !field->repeated)
    return std::nullopt;
  return target{.field = static_cast<std::uint8_t>(field->number),
                .order = order_after(name.substr(stem.size()))};
}

}  // namespace

std::optional<target> parse_target(std::string_view name) {
  constexpr auto prefix_size = catalog::attribute_prefix.size();
  if (starts_with_any_case(name, catalog::attribute_prefix) || starts_with_any_case(name, "attributes/")) {
    auto to = attribute_target(name.substr(prefix_size));
    return to.label.empty() ? std::nullopt : std::optional(std::move(to));
  }
  name = trim(name);
  name.remove_prefix(starts_with_any_case(name, "g:") ? 2 : 0);
  const auto head = name.substr(0, name.find_first_of("./(["));
  const auto* field = find_product_field(head);
  if (field == nullptr)
    return parse_numbered(name);
  target to{.field = static_cast<std::uint8_t>(field->number)};
  auto rest = name.substr(head.size());
  if (const auto close = rest.find(']'); rest.starts_with('[') && close != std::string_view::npos) {
    if (!is_digit(rest[1]))
      return std::nullopt;
    to.order = order_after(rest.substr(1));
    rest.remove_prefix(close + 1);
  }
  if (rest.starts_with('(') && rest.ends_with(')'))
    return with_part_order(to, *field, rest.substr(1, rest.size() - 2));
  return with_path(to, field, rest);
}

std::optional<target> parse_mapped_target(std::string_view name) {
  if (name == "currency")
    return target{.field = currency_input};
  if (name == "compare_at_price")
    return target{.field = compare_at_input};
  if (name == "stock")
    return target{.field = stock_input};
  return parse_target(name);
}

target attribute_target(std::string_view name) {
  const auto cleaned = clean_text(name).text;
  target to{.field = attribute_input,
            .label = std::string(trim(first_bytes(cleaned, max_attribute_name_bytes)))};
  std::ranges::replace_if(to.label, [](char c) { return c == '\n' || c == '\t'; }, ' ');
  // Any order will do that is the same whatever the order of the columns.
  for (const unsigned char c : to.label)
    to.order = to.order * 31 + c;
  return to;
}

std::string path_of(const target& to) {
  switch (to.field) {
    case attribute_input:
      return std::string(catalog::attribute_prefix) + to.label;
    case compare_at_input:
      return "sale_price";
    case stock_input:
      return "availability";
    default:
      return std::string(catalog::field_name(to.field));
  }
}

}  // namespace vitrine::feeds
