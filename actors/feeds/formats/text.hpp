#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "actors/feeds/formats/byte_stream.hpp"

namespace vitrine::feeds {

constexpr bool is_blank(char c) {
  return c == ' ' || c == '\n' || c == '\t' || c == '\r';
}

/// `text` without spaces, tabs and line breaks at either end.
constexpr std::string_view without_blanks(std::string_view text) {
  while (!text.empty() && is_blank(text.front()))
    text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back()))
    text.remove_suffix(1);
  return text;
}

/// Counts LF, CRLF and CR.
std::uint64_t count_line_breaks(std::string_view text);

/// The start of `bytes` as valid UTF-8 on one line, to be quoted in a message.
std::string excerpt(std::string_view bytes);

tl::unexpected<error> empty_file();

/// Fails unless ICU knows the encoding `name`.
status check_encoding(const std::string& name);

/// A sliding window of valid UTF-8 over a stream of text in any encoding.
class text_window {
 public:
  /// Decodes `source`, which starts with `head`, by its byte-order mark, else its XML declaration, else
  /// `encoding`, else as UTF-8. The window starts out filled.
  static result<text_window> open(byte_stream& source, std::string_view head, const std::string& encoding);

  text_window(text_window&&) noexcept;
  ~text_window();

  /// What has been read and not consumed. It lasts until `extend`, and splits no character and no CRLF.
  std::string_view text() const { return {buffer_.data() + start_, end_ - start_}; }

  /// Whether `text` reaches the end of the file.
  bool is_last() const { return last_; }

  /// The line on which `text` starts.
  std::uint64_t line() const { return line_; }

  /// Drops the start of `text`, in which the caller has counted `line_breaks`.
  void consume(std::size_t bytes, std::uint64_t line_breaks) {
    start_ += bytes;
    line_ += line_breaks;
  }

  /// Reads on. The window doubles when it is half full, so rescanning a long row costs linear time. Fails,
  /// with the line, at bytes that do not fit the encoding.
  status extend();

 private:
  class decoder;

  explicit text_window(std::unique_ptr<decoder> source);

  std::unique_ptr<decoder> decoder_;
  std::vector<char> buffer_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  /// Past `end_` waits what may be half a character or half a line break.
  std::size_t filled_ = 0;
  std::uint64_t line_ = 1;
  bool last_ = false;
};

}  // namespace vitrine::feeds
