#pragma once

#include <string_view>

#include "messages/error.hpp"

namespace vitrine {

/// Accepts 1 to 64 letters, digits, '-', '_' and '.', except "." and "..". `what` is a word such as
/// "catalog".
status check_name(std::string_view what, std::string_view name);

}  // namespace vitrine
