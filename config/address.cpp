#include "config/address.hpp"

#include <charconv>

#include <fmt/format.h>

namespace vitrine::config {

result<address> parse_address(std::string_view text) {
  const auto refusal = [&] {
    return fail(errc::invalid, fmt::format("\"{}\" is not HOST:PORT", text),
                "Write it like 127.0.0.1:8080, or [::1]:8080");
  };
  const auto colon = text.rfind(':');
  if (colon == std::string_view::npos)
    return refusal();
  auto host = text.substr(0, colon);
  const bool bracketed = host.starts_with('[') && host.ends_with(']');
  if (bracketed)
    host = host.substr(1, host.size() - 2);
  if (host.empty() || host.find_first_of(bracketed ? "[]/ " : ":[]/ ") != std::string_view::npos)
    return refusal();
  const auto digits = text.substr(colon + 1);
  std::uint16_t port = 0;
  const auto [end, failure] = std::from_chars(digits.begin(), digits.end(), port);
  if (failure != std::errc{} || end != digits.end())
    return refusal();
  return address{std::string(host), port};
}

}  // namespace vitrine::config
