#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace vitrine {

using duration = std::chrono::microseconds;

/// A moment in UTC. Messages store it as microseconds since 1970.
using instant = std::chrono::sys_time<duration>;

constexpr std::int64_t to_micros(instant time) {
  return time.time_since_epoch().count();
}

constexpr instant from_micros(std::int64_t micros) {
  return instant{duration{micros}};
}

/// Such as 2030-03-02T22:30:00Z, with a fraction only when there is one.
std::string to_rfc3339(instant time);

std::optional<instant> parse_rfc3339(std::string_view text);

}  // namespace vitrine
