#pragma once

#include <filesystem>
#include <string>
#include <utility>
#include <vector>

#include "config/settings.hpp"
#include "messages/error.hpp"

namespace vitrine::config {

using assignments = std::vector<std::pair<std::string, std::string>>;

/// Where settings come from. Each source overrides the one before.
struct sources {
  /// TOML, or empty for none. Its relative paths start from its own folder.
  std::filesystem::path file{};
  /// Such as {"VITRINE_HTTP_LISTEN", "0.0.0.0:80"}. Variables that are not Vitrine's settings are ignored.
  assignments environment{};
  /// Such as {"http.listen", "0.0.0.0:80"}. A list takes its key once for each item.
  assignments flags{};
};

/// Refuses an unknown key or a value out of range, and names the setting and where it was given.
result<settings> load(const sources& from);

/// The variables of this process.
assignments process_environment();

}  // namespace vitrine::config
