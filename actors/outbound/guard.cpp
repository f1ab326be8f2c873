#include "actors/outbound/guard.hpp"

#include <algorithm>
#include <charconv>
#include <utility>
#include <vector>

#include <arpa/inet.h>
#include <fmt/format.h>

namespace vitrine::outbound {
namespace {

constexpr unsigned ipv4_offset_bits = 96;
constexpr network ipv4_space{{0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0xff, 0xff}, ipv4_offset_bits};
constexpr network nat64_space{{0, 0x64, 0xff, 0x9b}, ipv4_offset_bits};

/// After IANA's registries of special-purpose addresses. The first match decides; no kind means public.
constexpr std::pair<std::string_view, std::string_view> address_kinds[] = {
    {"0.0.0.0/8", "an unspecified"},
    {"10.0.0.0/8", "a private"},
    {"100.64.0.0/10", "a carrier-grade NAT"},
    {"127.0.0.0/8", "a loopback"},
    {"168.63.129.16/32", "a cloud platform's"},  // Azure serves its hosts' secrets from this public address.
    {"169.254.0.0/16", "a link-local"},
    {"172.16.0.0/12", "a private"},
    {"192.0.0.0/24", "a reserved"},
    {"192.0.2.0/24", "a documentation"},
    {"192.88.99.0/24", "a 6to4 relay"},
    {"192.168.0.0/16", "a private"},
    {"198.18.0.0/15", "a benchmarking"},
    {"198.51.100.0/24", "a documentation"},
    {"203.0.113.0/24", "a documentation"},
    {"224.0.0.0/4", "a multicast"},
    {"240.0.0.0/4", "a reserved"},
    {"0.0.0.0/0", ""},
    {"::/128", "an unspecified"},
    {"::1/128", "a loopback"},
    {"2001::/23", "a reserved"},  // Includes Teredo, which tunnels to any IPv4 address.
    {"2001:db8::/32", "a documentation"},
    {"2002::/16", "a 6to4"},
    {"3fff::/20", "a documentation"},
    {"2000::/3", ""},
    {"fc00::/7", "a private"},
    {"fe80::/10", "a link-local"},
    {"ff00::/8", "a multicast"},
    {"::/0", "a reserved"},
};

std::string_view kind_of(const ip_address& address) {
  static const auto ranges = [] {
    std::vector<std::pair<network, std::string_view>> parsed;
    for (const auto& [text, kind] : address_kinds)
      parsed.emplace_back(parse_network(text).value(), kind);
    return parsed;
  }();
  return std::ranges::find_if(ranges, [&](const auto& range) { return range.first.contains(address); })
      ->second;
}

}  // namespace

bool network::contains(const ip_address& address) const {
  const auto whole_bytes = prefix_bits / 8;
  const auto more_bits = prefix_bits % 8;
  return std::equal(base.begin(), base.begin() + whole_bytes, address.begin()) &&
         (more_bits == 0 || (base[whole_bytes] ^ address[whole_bytes]) >> (8 - more_bits) == 0);
}

ip_address from_ipv4(std::span<const std::uint8_t, 4> bytes) {
  auto address = ipv4_space.base;
  std::ranges::copy(bytes, address.end() - 4);
  return address;
}

std::optional<ip_address> parse_address(std::string_view text) {
  const std::string terminated(text);
  if (std::array<std::uint8_t, 4> bytes{}; ::inet_pton(AF_INET, terminated.c_str(), bytes.data()) == 1)
    return from_ipv4(bytes);
  if (ip_address address{}; ::inet_pton(AF_INET6, terminated.c_str(), address.data()) == 1)
    return address;
  return std::nullopt;
}

std::string format_address(const ip_address& address) {
  char text[INET6_ADDRSTRLEN];
  return ipv4_space.contains(address) ? ::inet_ntop(AF_INET, &address[12], text, sizeof text)
                                      : ::inet_ntop(AF_INET6, address.data(), text, sizeof text);
}

result<network> parse_network(std::string_view text) {
  const auto slash = text.find('/');
  const auto base = parse_address(text.substr(0, slash));
  const unsigned width = text.find(':') == std::string_view::npos ? 32 : 128;
  auto bits = width;
  auto well_formed = base.has_value();
  if (slash != std::string_view::npos) {
    const auto [end, problem] = std::from_chars(text.begin() + slash + 1, text.end(), bits);
    well_formed = well_formed && problem == std::errc{} && end == text.end() && bits <= width;
  }
  if (!well_formed)
    return fail(errc::invalid, fmt::format("\"{}\" is not a network", text),
                "Give --allow-outbound an address or CIDR, such as 10.1.0.0/16 or fd00::/8");
  return network{*base, 128 - width + bits};
}

status check_address(const ip_address& address, std::span<const network> allowed) {
  // A NAT64 gateway relays to the IPv4 address in the last four bytes, so that is the one to judge.
  const auto target = nat64_space.contains(address) ? from_ipv4(std::span(address).last<4>()) : address;
  const auto kind = kind_of(target);
  const auto covers = [&](const network& one) { return one.contains(address) || one.contains(target); };
  if (kind.empty() || std::ranges::any_of(allowed, covers))
    return {};
  const auto shown = format_address(target);
  return fail(errc::forbidden, fmt::format("{} is {} address", shown, kind),
              fmt::format("If the node should call it, start the node with --allow-outbound {}/{}", shown,
                          ipv4_space.contains(target) ? 32 : 128));
}

}  // namespace vitrine::outbound
