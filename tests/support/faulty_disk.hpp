#pragma once

#include <map>
#include <optional>
#include <set>

#include "cluster/platform/disk.hpp"

namespace vitrine::test {

/// The local disk, but able to fill up, fail a sync, and lose whatever was not synced. For one thread.
class faulty_disk final : public cluster::disk {
 public:
  /// Appends past this many more bytes write what fits, then fail as a full disk does.
  std::optional<std::uint64_t> room;
  bool fail_syncs = false;

  /// From now on nothing is written, as if the machine had stopped.
  void cut_power() { powered_ = false; }

  /// Brings the disk back with each file cut to what was synced and at most `torn_bytes` more, and without
  /// the files whose names were not synced.
  void restore_power(std::uint64_t torn_bytes = 0);

  result<std::unique_ptr<cluster::file>> open(const std::filesystem::path& path,
                                              cluster::open_mode mode) override;
  status rename(const std::filesystem::path& from, const std::filesystem::path& to) override;
  status remove(const std::filesystem::path& path) override;
  status make_folder(const std::filesystem::path& path) override;
  status sync_folder(const std::filesystem::path& path) override;
  result<std::vector<std::string>> list(const std::filesystem::path& folder) override;
  result<std::uint64_t> free_bytes(const std::filesystem::path& folder) override;

 private:
  class tracked_file;

  status check_power() const;

  bool powered_ = true;
  std::map<std::filesystem::path, std::shared_ptr<std::uint64_t>> synced_sizes_;
  std::set<std::filesystem::path> unsynced_names_;
};

}  // namespace vitrine::test
