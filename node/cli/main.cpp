#include <span>

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include "messages/version.hpp"
#include "node/cli/command.hpp"
#include "node/cli/process.hpp"
#include "node/cli/terminal.hpp"

namespace vitrine::cli {
namespace {

std::string why_not_a_count(const std::string& text) {
  const bool is_count = !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
  return is_count ? "" : "Give a whole number";
}

template <class Value>
CLI::Option* add_argument(CLI::App& parser, const argument& given, Value& into) {
  if constexpr (std::is_same_v<Value, bool>) {
    return parser.add_flag(given.name, into, given.help);
  } else {
    auto* option = parser.add_option(given.name, into, given.help)->type_name(given.value_name);
    if constexpr (std::is_same_v<Value, std::vector<std::string>>)
      option->allow_extra_args(false);
    if constexpr (std::is_same_v<Value, std::optional<std::uint64_t>>)
      option->check(why_not_a_count);
    return option;
  }
}

/// Parsing then points `chosen` at the command that the line names.
void add_command(CLI::App& parser, const command& added, const command*& chosen) {
  for (const auto& given : added.arguments)
    std::visit([&](auto* into) { add_argument(parser, given, *into)->required(given.required); }, given.into);
  for (const auto& subcommand : added.subcommands)
    add_command(*parser.add_subcommand(subcommand.name, subcommand.summary), subcommand, chosen);
  if (added.run)
    parser.callback([&] { chosen = &added; });
  else
    parser.require_subcommand(0, 1);  // Were one required, a misspelt one would not be named.
}

exit_code run_command_line(std::span<char*> words) {
  const command program{.name = "vitrine",
                        .summary = "Vitrine turns product feeds into one live, merged catalog.",
                        .subcommands = {serve_command(), import_command(), check_command(), log_command()}};
  CLI::App parser(program.summary, program.name);
  parser.set_version_flag("--version", fmt::format("vitrine {}", program_version));
  const command* chosen = nullptr;
  add_command(parser, program, chosen);
  try {
    parser.parse(static_cast<int>(words.size()), words.data());
  } catch (const CLI::ParseError& refusal) {
    return parser.exit(refusal) == 0 ? exit_code::succeeded : exit_code::usage;
  }
  if (chosen == nullptr) {
    print_aside(parser.help());
    return exit_code::usage;
  }

  prepare_process();
  const auto outcome = chosen->run();
  if (outcome)
    return *outcome;
  print_error(outcome.error());
  return exit_code::error;
}

}  // namespace
}  // namespace vitrine::cli

int main(int argc, char** argv) {
  using namespace vitrine;
  try {
    return static_cast<int>(cli::run_command_line({argv, static_cast<std::size_t>(argc)}));
  } catch (const std::exception& fault) {
    cli::print_error({errc::internal, fault.what()});
    return static_cast<int>(cli::exit_code::error);
  }
}
