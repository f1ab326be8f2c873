#include "actors/catalog/values/fields.hpp"

#include <array>

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>

#include "actors/catalog/values/text.hpp"
#include "messages/product.pb.h"

namespace vitrine::catalog {
namespace {

struct field_index {
  std::array<std::string_view, pb::Product::kAttributesFieldNumber + 1> names{};
  absl::flat_hash_map<std::string_view, int> numbers{};
};

const field_index& product_fields() {
  static const field_index index = [] {
    field_index made;
    const auto* product = pb::Product::descriptor();
    for (int i = 0; i < product->field_count(); ++i) {
      const auto* field = product->field(i);
      made.names.at(field->number()) = field->name();
      made.numbers.emplace(field->name(), field->number());
    }
    return made;
  }();
  return index;
}

}  // namespace

bool is_field_path(std::string_view path) {
  if (path.starts_with(attribute_prefix))
    return path.size() > attribute_prefix.size();
  return field_number(path) != 0;
}

int field_number(std::string_view name) {
  const auto& numbers = product_fields().numbers;
  const auto found = numbers.find(name);
  return found == numbers.end() ? 0 : found->second;
}

std::string_view field_name(int number) {
  const auto& names = product_fields().names;
  return number > 0 && number < std::ssize(names) ? names[number] : std::string_view{};
}

status check_product_id(std::string_view id) {
  if (id.empty())
    return fail(errc::invalid, "The id is empty", "Give every product an id");
  if (id.size() > max_id_bytes)
    return fail(errc::invalid, fmt::format("The id has {} bytes", id.size()),
                fmt::format("Use at most {}", max_id_bytes));
  if (is_printable_ascii(id))
    return {};
  if (!is_utf8(id))
    return fail(errc::invalid, "The id is not valid UTF-8", "Encode it as UTF-8");
  if (has_control_character(id))
    return fail(errc::invalid, "The id holds a control character, such as a tab or a line break",
                "Remove it");
  return {};
}

}  // namespace vitrine::catalog
