#pragma once

#include "cluster/platform/disk.hpp"
#include "messages/cluster.pb.h"

namespace vitrine::cluster {

/// Raise it with any change that an older program would misread, and add a migration.
constexpr std::uint32_t storage_format = 1;

/// The file that makes a folder a data folder.
constexpr std::string_view manifest_name = "FORMAT";

/// Refuses a manifest of another format than this program's. `what` names the folder or file.
status check_manifest(const pb::Manifest& manifest, const std::string& what);

/// Where a node keeps its files. docs/storage.md describes each.
class data_folder {
 public:
  /// Takes the folder for this process, making it with `shards` data shards if it is new.
  static result<data_folder> claim(disk& disk, const std::filesystem::path& root, std::uint32_t shards);

  /// Opens an existing folder to read it, even while a node runs there.
  static result<data_folder> inspect(disk& disk, const std::filesystem::path& root);

  const pb::Manifest& manifest() const { return manifest_; }

  const std::filesystem::path& root() const { return root_; }
  std::filesystem::path store() const { return root_ / "store"; }
  std::filesystem::path log() const { return root_ / "log"; }
  std::filesystem::path bases() const { return root_ / "bases"; }
  std::filesystem::path blobs() const { return root_ / "blobs"; }
  std::filesystem::path scratch() const { return root_ / "scratch"; }
  std::filesystem::path seal_key() const { return root_ / "seal.key"; }
  /// While this file exists, nothing is sent to or fetched from the outside.
  std::filesystem::path effects_off() const { return root_ / "EFFECTS_OFF"; }

 private:
  std::filesystem::path root_;
  pb::Manifest manifest_;
  std::shared_ptr<const int> lock_;
};

}  // namespace vitrine::cluster
