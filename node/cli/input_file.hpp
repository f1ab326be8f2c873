#pragma once

#include <cstdint>
#include <cstdio>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "messages/error.hpp"

namespace vitrine::cli {

/// A file or pipe that the user named, read once from its start.
class input_file {
 public:
  /// Refuses one that is empty.
  static result<input_file> open(const std::string& path);

  /// Absent for a pipe.
  std::optional<std::uint64_t> size() const { return size_; }
  std::uint64_t bytes_read() const { return bytes_read_; }

  /// Gives zero at the end. Fails if the file turns out not to have its `size`.
  result<std::size_t> read(std::span<char> buffer);

 private:
  input_file(std::string path, std::FILE* stream) : path_(std::move(path)), stream_(stream, std::fclose) {}

  std::string path_;
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> stream_;
  std::optional<std::uint64_t> size_;
  std::uint64_t bytes_read_ = 0;
};

/// The whole of a file of up to 1 MiB, such as a key or settings.
result<std::string> read_small_file(const std::string& path);

}  // namespace vitrine::cli
