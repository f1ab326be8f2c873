#pragma once

#include "cluster/platform/disk.hpp"
#include "cluster/runtime/entity.hpp"

namespace vitrine::cluster {

struct export_options {
  /// Replaces user ids with pseudonyms, and leaves out what cannot be checked for them. See `anonymiser`.
  bool anonymise = false;
};

struct export_report {
  std::uint64_t snapshot_rows = 0;
  std::uint64_t blobs = 0;
  std::uint64_t entries = 0;
  std::uint64_t bytes = 0;
  /// Snapshot rows and blobs that an anonymised export does not carry.
  std::uint64_t left_out = 0;

  /// Sentences for people, each line ended.
  std::string text() const;
};

/// Writes the history that the folder `data` keeps to the file `out`, whole or not at all. A node may be
/// running there: the folder is only read. No key is exported.
result<export_report> export_log(disk& disk, const std::filesystem::path& data,
                                 const std::filesystem::path& out, std::vector<kind_definition> kinds,
                                 const export_options& options = {});

}  // namespace vitrine::cluster
