#include "node/cli/setting_flags.hpp"

#include <fmt/format.h>

namespace vitrine::cli {

result<config::assignments> read_assignments(std::string_view option, const std::vector<std::string>& given) {
  config::assignments pairs;
  for (const auto& pair : given) {
    const auto equals = pair.find('=');
    if (equals == std::string::npos || equals == 0)
      return fail(errc::invalid, fmt::format("{} cannot take \"{}\"", option, pair),
                  "Give a name, an equals sign and a value");
    pairs.emplace_back(pair.substr(0, equals), pair.substr(equals + 1));
  }
  return pairs;
}

std::vector<argument> setting_flags::after(std::vector<argument> own) {
  own.push_back({"--config", "FILE", &file, "A TOML file of settings"});
  own.push_back({"--set", "KEY=VALUE", &assignments, "Any setting, such as storage.cache_bytes=2GiB"});
  return own;
}

result<config::settings> setting_flags::load(const config::assignments& named) const {
  auto flags = VITRINE_TRY(read_assignments("--set", assignments));
  flags.insert(flags.end(), named.begin(), named.end());
  return config::load({file, config::process_environment(), std::move(flags)});
}

}  // namespace vitrine::cli
