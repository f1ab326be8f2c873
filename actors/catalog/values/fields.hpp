#pragma once

#include <cstddef>
#include <string_view>

#include "messages/error.hpp"

namespace vitrine::catalog {

constexpr std::size_t max_id_bytes = 255;

/// What the path of one attribute starts with.
constexpr std::string_view attribute_prefix = "attributes.";

/// Whether `path` is a top-level field of `pb::Product`, `attributes` included, or `attributes.NAME`.
bool is_field_path(std::string_view path);

/// The number of a top-level field of `pb::Product`, or zero.
int field_number(std::string_view name);

/// The name of a top-level field of `pb::Product`, or empty. It lasts as long as the program.
std::string_view field_name(int number);

/// Refuses an id that is empty, too long, not UTF-8, or holds a control character.
status check_product_id(std::string_view id);

}  // namespace vitrine::catalog
