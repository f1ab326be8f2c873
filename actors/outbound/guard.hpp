#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "messages/error.hpp"

// Which addresses a node may call. URLs come from tenants and web pages, so by default only the public
// internet is within reach.

namespace vitrine::outbound {

/// An IPv6 address in network order. An IPv4 address is held in its mapped form, ::ffff:a.b.c.d.
using ip_address = std::array<std::uint8_t, 16>;

struct network {
  ip_address base{};
  /// Of the 128.
  unsigned prefix_bits = 128;

  bool contains(const ip_address& address) const;
};

ip_address from_ipv4(std::span<const std::uint8_t, 4> bytes);

std::optional<ip_address> parse_address(std::string_view text);

std::string format_address(const ip_address& address);

/// Reads CIDR, or one address.
result<network> parse_network(std::string_view text);

/// Fails with `errc::forbidden` unless `address` is public or within `allowed`.
status check_address(const ip_address& address, std::span<const network> allowed);

}  // namespace vitrine::outbound
