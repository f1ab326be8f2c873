#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "actors/gateway/call.hpp"

namespace vitrine::gateway {

struct request_head {
  std::string method{};
  std::string target{};
  /// Names are in lower case.
  named_values headers{};
  /// Absent for a chunked body.
  std::optional<std::uint64_t> content_length{};
  bool http_1_0 = false;
  bool keep_alive = false;
  bool expects_continue = false;
};

/// Beast's parser for one request, without its headers and without any I/O. Each call takes what it can from
/// the front of `bytes`; what it leaves must be offered again with more behind it.
class request_parser {
 public:
  request_parser();
  ~request_parser();
  request_parser(const request_parser&) = delete;
  request_parser& operator=(const request_parser&) = delete;

  /// Yields the head once it is whole.
  result<std::optional<request_head>> parse_head(std::string_view& bytes);

  /// Decodes a chunked body into the front of `room`, which shrinks. Says whether the body has ended.
  result<bool> parse_chunks(std::string_view& bytes, std::span<char>& room);

 private:
  class beast_parser;
  std::unique_ptr<beast_parser> parser_;
};

/// Such as "Not Found".
std::string_view reason_phrase(int status);

}  // namespace vitrine::gateway
