#pragma once

#include "config/load.hpp"
#include "node/cli/command.hpp"

namespace vitrine::cli {

/// Splits each NAME=VALUE that was given to `option` at its first '='.
result<config::assignments> read_assignments(std::string_view option, const std::vector<std::string>& given);

/// `--config` and `--set`, for the commands that run an engine.
struct setting_flags {
  std::string file{};
  std::vector<std::string> assignments{};

  /// `own`, and then these two.
  std::vector<argument> after(std::vector<argument> own);

  /// The settings from the file, the environment, `--set` and lastly `named`.
  result<config::settings> load(const config::assignments& named) const;
};

}  // namespace vitrine::cli
