#pragma once

#include "cluster/platform/disk.hpp"
#include "messages/cluster.pb.h"

namespace vitrine::cluster {

/// Reads a file that `export_log` wrote.
class exported_log {
 public:
  /// Whether `source` begins as an exported log does, and as no text can.
  static result<bool> recognise(const file& source);

  /// Refuses any other file, and a newer format by name.
  static result<exported_log> open(disk& disk, const std::filesystem::path& path);

  const pb::ExportRecord::Header& header() const { return header_; }

  /// Calls `take` with each record between the header and the end mark. A cut or damaged file is an error,
  /// which comes after the records before it were taken.
  status read(const std::function<status(pb::ExportRecord&)>& take) const;

 private:
  tl::unexpected<error> broken_at(std::uint64_t offset) const;

  std::filesystem::path path_;
  std::unique_ptr<file> source_;
  pb::ExportRecord::Header header_;
};

}  // namespace vitrine::cluster
