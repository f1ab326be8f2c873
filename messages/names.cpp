#include "messages/names.hpp"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <fmt/format.h>

namespace vitrine {

status check_name(std::string_view what, std::string_view name) {
  constexpr std::size_t max_length = 64;
  const auto allowed = [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_' || c == '.'; };
  // Clients and proxies remove "." and ".." from a path.
  if (!name.empty() && name.size() <= max_length && std::ranges::all_of(name, allowed) && name != "." &&
      name != "..")
    return {};
  return fail(errc::invalid,
              fmt::format("\"{}\" is not a valid {} name", name.substr(0, 2 * max_length), what),
              fmt::format("Use 1 to {} letters, digits, '-', '_' or '.'", max_length));
}

}  // namespace vitrine
