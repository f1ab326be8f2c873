#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "messages/error.hpp"

namespace vitrine::cluster {

/// An open file. One thread may write while others read what was written before.
class file {
 public:
  virtual ~file() = default;

  virtual std::uint64_t size() const = 0;

  /// Fills `buffer` from `offset`, falling short only at the end of the file.
  virtual result<std::size_t> read(std::uint64_t offset, std::span<char> buffer) const = 0;

  /// After a failure, part of `bytes` may have been written.
  virtual status append(std::string_view bytes) = 0;

  virtual status truncate(std::uint64_t size) = 0;

  /// Makes what was written survive a power cut. After a failure, nothing is known about it.
  virtual status sync() = 0;
};

enum class open_mode {
  read,
  /// Adds to an existing file.
  append,
  /// Starts an empty file that only its owner can read.
  create,
  /// Starts a file with no name in the folder given, which is gone once closed.
  scratch,
};

/// The files that Vitrine writes itself. A new name survives a power cut only after `sync_folder`.
class disk {
 public:
  virtual ~disk() = default;

  virtual result<std::unique_ptr<file>> open(const std::filesystem::path& path, open_mode mode) = 0;
  virtual status rename(const std::filesystem::path& from, const std::filesystem::path& to) = 0;
  /// Removes a file, or a folder with all it holds. It need not exist.
  virtual status remove(const std::filesystem::path& path) = 0;
  virtual status make_folder(const std::filesystem::path& path) = 0;
  virtual status sync_folder(const std::filesystem::path& path) = 0;
  /// Names in order. A missing folder has none.
  virtual result<std::vector<std::string>> list(const std::filesystem::path& folder) = 0;
  virtual result<std::uint64_t> free_bytes(const std::filesystem::path& folder) = 0;
};

/// This machine's file system.
disk& local_disk();

result<std::string> read_whole(disk& disk, const std::filesystem::path& path);

/// Replaces a small file durably, at once or not at all.
status write_whole(disk& disk, const std::filesystem::path& path, std::string_view bytes);

/// The error for a disk with no room.
error disk_full_error();

}  // namespace vitrine::cluster
