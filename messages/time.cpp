#include "messages/time.hpp"

#include <absl/time/time.h>

namespace vitrine {

std::string to_rfc3339(instant time) {
  return absl::FormatTime("%Y-%m-%dT%H:%M:%E*SZ", absl::FromUnixMicros(to_micros(time)), absl::UTCTimeZone());
}

std::optional<instant> parse_rfc3339(std::string_view text) {
  absl::Time time;
  if (!absl::ParseTime(absl::RFC3339_full, {text.data(), text.size()}, &time, nullptr))
    return std::nullopt;
  const auto year = absl::ToCivilYear(time, absl::UTCTimeZone()).year();
  if (year < 1 || year > 9999)
    return std::nullopt;
  return from_micros(absl::ToUnixMicros(time));
}

}  // namespace vitrine
