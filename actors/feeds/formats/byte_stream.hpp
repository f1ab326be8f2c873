#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include "messages/error.hpp"

namespace vitrine::feeds {

/// Bytes that are read once, in order.
class byte_stream {
 public:
  byte_stream() = default;
  byte_stream(const byte_stream&) = delete;
  byte_stream& operator=(const byte_stream&) = delete;
  virtual ~byte_stream() = default;

  /// Writes the next bytes to `buffer`, which is not empty, and counts them. Zero means the end.
  virtual result<std::size_t> read(std::span<char> buffer) = 0;

  /// Like `read`, but falls short only at the end.
  result<std::size_t> read_fully(std::span<char> buffer);
};

/// A stream whose first bytes can be seen before they are read.
class peeked_stream final : public byte_stream {
 public:
  explicit peeked_stream(byte_stream& source) : source_(source) {}

  /// The first 4 KiB, or all there is. Call it once, before `read`.
  result<std::string_view> peek();

  result<std::size_t> read(std::span<char> buffer) override;

 private:
  byte_stream& source_;
  std::string head_;
  std::size_t served_ = 0;
};

}  // namespace vitrine::feeds
