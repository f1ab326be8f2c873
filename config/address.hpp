#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "messages/error.hpp"

namespace vitrine::config {

struct address {
  /// A name, or an IP address without brackets.
  std::string host{};
  std::uint16_t port = 0;
};

/// Reads HOST:PORT, with an IPv6 address in brackets.
result<address> parse_address(std::string_view text);

}  // namespace vitrine::config
