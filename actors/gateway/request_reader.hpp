#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "actors/gateway/channel.hpp"
#include "actors/gateway/request_parser.hpp"

namespace vitrine::gateway {

/// Reads one request after another from a channel, and keeps the bytes that arrive ahead of their turn.
class request_reader {
 public:
  explicit request_reader(channel& source) : source_(source) {}

  /// Waits for the first byte of the next request. False if none will come.
  task<bool> await_request();

  /// Fails with `too_large` past `max_bytes`.
  task<result<request_head>> read_head(std::size_t max_bytes);

  /// Fills `room`, or as much of it as the body has left, and says how much.
  task<result<std::size_t>> read_body(std::span<char> room);

  bool body_done() const { return body_left_ == 0U; }

  /// Drops the rest of the body if it has already arrived, so that a refusal need not end the connection.
  void skip_buffered_body();

 private:
  /// Reads more behind what is unread, into a buffer of at least `capacity`.
  task<bool> fill(std::size_t capacity);
  task<status> read_counted(std::span<char>& room);
  task<status> read_chunked(std::span<char>& room);

  channel& source_;
  std::vector<char> buffer_;
  /// Within `buffer_`.
  std::string_view unread_;
  std::optional<request_parser> parser_;
  /// Absent until a chunked body ends.
  std::optional<std::uint64_t> body_left_ = 0;
};

}  // namespace vitrine::gateway
