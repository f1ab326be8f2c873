#pragma once

#include "cluster/platform/disk.hpp"
#include "cluster/runtime/entity.hpp"

// A log as JSON Lines, one command to a line: what `dump` prints and what a person can type.

namespace vitrine::cluster {

constexpr std::size_t max_command_line_bytes = 64 << 20;

struct command_line {
  /// Counts from 1.
  std::uint64_t line = 0;
  /// The line's number unless it states one.
  std::uint64_t position = 0;
  std::optional<instant> time{};
  std::string request_id{};
  /// Another entity sent it.
  bool mail = false;
  pb::Command command{};
};

/// The line for one of an entry's commands. Its body is `null` if it cannot be read, as it may hold a secret.
std::string print_command_line(const kind_registry& kinds, std::uint64_t position, const pb::Entry& entry,
                               const pb::Request& request, const pb::Command& command);

/// Calls `take` with each line that is not blank. An error, from `take` too, names the line.
status read_command_lines(const file& source, const kind_registry& kinds,
                          const std::function<status(command_line&)>& take);

}  // namespace vitrine::cluster
