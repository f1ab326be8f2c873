#include "actors/feeds/formats/byte_stream.hpp"

namespace vitrine::feeds {

result<std::size_t> byte_stream::read_fully(std::span<char> buffer) {
  std::size_t filled = 0;
  while (filled < buffer.size()) {
    const std::size_t count = VITRINE_TRY(read(buffer.subspan(filled)));
    if (count == 0)
      break;
    filled += count;
  }
  return filled;
}

result<std::string_view> peeked_stream::peek() {
  head_.resize(4096);
  head_.resize(VITRINE_TRY(source_.read_fully(head_)));
  return head_;
}

result<std::size_t> peeked_stream::read(std::span<char> buffer) {
  if (served_ == head_.size())
    return source_.read(buffer);
  const std::size_t count = head_.copy(buffer.data(), buffer.size(), served_);
  served_ += count;
  return count;
}

}  // namespace vitrine::feeds
