#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "messages/error.hpp"

// A subcommand describes itself with these, so that only main.cpp needs the parser's heavy header.

namespace vitrine::cli {

/// Scripts depend on these values.
enum class exit_code {
  succeeded = 0,
  /// The command could not do its work.
  error = 1,
  usage = 2,
  run_held = 3,
  run_failed = 4,
};

struct argument {
  /// "--data", or a positional's name, such as "FILE".
  std::string name;
  /// What the help shows after an option's name, such as "DIR".
  std::string value_name;
  /// A `bool` makes a flag, and a list an option that may be repeated.
  std::variant<bool*, std::string*, std::optional<std::string>*, std::optional<std::uint64_t>*,
               std::vector<std::string>*>
      into;
  std::string help;
  bool required = false;
};

/// Has either `run` or `subcommands`.
struct command {
  std::string name;
  std::string summary;
  std::vector<argument> arguments{};
  /// Owns what `arguments` point into.
  std::function<result<exit_code>()> run{};
  std::vector<command> subcommands{};
};

/// A `command::run` that calls `work` with `options` once they have been filled.
template <class Options>
auto run_with(std::shared_ptr<Options> options, result<exit_code> (*work)(const Options&)) {
  return [options = std::move(options), work] { return work(*options); };
}

command serve_command();
command import_command();
command check_command();
command log_command();

}  // namespace vitrine::cli
