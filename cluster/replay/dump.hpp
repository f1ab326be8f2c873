#pragma once

#include <optional>

#include "cluster/platform/disk.hpp"
#include "cluster/runtime/entity.hpp"

namespace vitrine::cluster {

/// What is left unset matches everything.
struct dump_filter {
  std::optional<std::string> kind{};
  std::optional<std::string> owner{};
  std::optional<std::string> key{};
  /// The last position to show. Entries count from 1, alike in a data folder and in its export.
  std::optional<std::uint64_t> until{};
};

/// Calls `print` with one line of JSON, without its line end, for each logged command that matches. `source`
/// is a data folder, which is only read, or an exported log. Secrets are left out.
status dump_log(disk& disk, const std::filesystem::path& source, std::vector<kind_definition> kinds,
                const dump_filter& filter, const std::function<status(std::string_view line)>& print);

}  // namespace vitrine::cluster
