#include "actors/gateway/request_reader.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

namespace vitrine::gateway {
namespace {

/// An idle connection holds no more than this.
constexpr std::size_t resting_buffer_bytes = 4 * config::kib;
constexpr std::size_t chunked_buffer_bytes = 256 * config::kib;
/// A chunk's size line, or the trailers.
constexpr std::size_t max_framing_bytes = 16 * config::kib;

tl::unexpected<error> cut_short() {
  return fail(errc::invalid, "The request ended before all of it had arrived, so nothing was changed",
              "Send it again");
}

}  // namespace

task<bool> request_reader::fill(std::size_t capacity) {
  const auto kept = unread_.size();
  if (kept > 0)
    std::memmove(buffer_.data(), unread_.data(), kept);
  buffer_.resize(std::max({buffer_.size(), capacity, 2 * kept}));
  const auto size = co_await source_.read_some(std::span(buffer_).subspan(kept));
  unread_ = {buffer_.data(), kept + size};
  co_return size > 0;
}

task<bool> request_reader::await_request() {
  if (!unread_.empty())
    co_return true;
  if (buffer_.size() > resting_buffer_bytes)
    buffer_ = std::vector<char>();
  co_return co_await fill(resting_buffer_bytes);
}

task<result<request_head>> request_reader::read_head(std::size_t max_bytes) {
  parser_.emplace();
  body_left_.reset();
  for (auto allowed = max_bytes;;) {
    auto offered = unread_.substr(0, allowed);
    const auto offered_bytes = offered.size();
    auto head = parser_->parse_head(offered);
    if (!head)
      co_return fail(head.error());
    unread_.remove_prefix(offered_bytes - offered.size());
    allowed -= offered_bytes - offered.size();
    if (*head) {
      body_left_ = (*head)->content_length;
      co_return std::move(**head);
    }
    if (unread_.size() >= allowed)
      co_return fail(errc::too_large,
                     fmt::format("The request's URL and headers are over {} bytes", max_bytes),
                     "Shorten them, or raise http.max_header_bytes");
    if (!co_await fill(resting_buffer_bytes))
      co_return cut_short();
  }
}

task<result<std::size_t>> request_reader::read_body(std::span<char> room) {
  const auto capacity = room.size();
  const auto outcome = co_await (body_left_ ? read_counted(room) : read_chunked(room));
  if (!outcome)
    co_return fail(outcome.error());
  co_return capacity - room.size();
}

task<status> request_reader::read_counted(std::span<char>& room) {
  while (!room.empty() && !body_done()) {
    const auto wanted = room.first(std::min<std::uint64_t>(room.size(), *body_left_));
    auto size = unread_.copy(wanted.data(), wanted.size());
    unread_.remove_prefix(size);
    if (size == 0)
      size = co_await source_.read_some(wanted);
    if (size == 0)
      co_return cut_short();
    room = room.subspan(size);
    *body_left_ -= size;
  }
  co_return status();
}

task<status> request_reader::read_chunked(std::span<char>& room) {
  while (true) {
    const auto ended = parser_->parse_chunks(unread_, room);
    if (!ended)
      co_return fail(ended.error());
    if (*ended)
      body_left_ = 0;
    if (*ended || room.empty())
      co_return status();
    if (unread_.size() > max_framing_bytes)
      co_return fail(errc::too_large,
                     fmt::format("A chunk's size line or the trailers are over {} bytes", max_framing_bytes));
    if (!co_await fill(std::min(room.size(), chunked_buffer_bytes)))
      co_return cut_short();
  }
}

void request_reader::skip_buffered_body() {
  if (body_left_ && *body_left_ <= unread_.size())
    unread_.remove_prefix(std::exchange(*body_left_, 0));
}

}  // namespace vitrine::gateway
