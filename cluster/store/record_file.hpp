#pragma once

#include <optional>

#include "cluster/platform/disk.hpp"

// A file of checksummed records: the shape of log segments and of exported logs. docs/storage.md has the
// bytes.

namespace vitrine::cluster {

/// Begins every record. Its first byte is in no UTF-8 text.
constexpr std::string_view record_mark = "\xf5VTR";
constexpr std::size_t max_record_bytes = 256 << 20;

/// Appends one record. The first `synced_size` bytes of the file are known to be on the disk, which lets a
/// reader tell a torn end from damage.
status append_record(file& to, std::string_view payload, std::uint64_t synced_size);

class record_reader {
 public:
  explicit record_reader(const file& source) : source_(source) {}

  /// The next payload, which lasts until the next call, or nothing if no whole record follows.
  result<std::optional<std::string_view>> next();

  /// Where the whole records read so far end.
  std::uint64_t offset() const { return offset_; }

  /// Once `next` has given nothing: whether a later record shows that the bad one had been synced.
  result<bool> stopped_at_damage();

 private:
  /// Reads the record at `offset` into `payload_`, and returns its synced size.
  result<std::optional<std::uint64_t>> read_at(std::uint64_t offset);

  const file& source_;
  std::uint64_t offset_ = 0;
  std::string payload_;
};

}  // namespace vitrine::cluster
