#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace vitrine::test {

/// JSON as an outside client reads it, without the project's own mapping.
struct json_text {
  std::string body{};

  /// The value at a JSON pointer such as "/product/id": a string's text, compact JSON for anything else, or
  /// "(absent)".
  std::string operator[](std::string_view pointer) const;

  /// The value at `pointer` within each item of the list at `list`.
  std::vector<std::string> each(std::string_view list, std::string_view pointer = {}) const;

  /// The parts of `expected` that the body lacks or contradicts, one a line. An object may have more members
  /// than are expected, but a list may not have more items.
  std::string differences_from(std::string_view expected) const;
};

}  // namespace vitrine::test
