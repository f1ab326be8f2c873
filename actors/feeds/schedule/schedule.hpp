#pragma once

#include <optional>

#include "messages/error.hpp"
#include "messages/settings.pb.h"
#include "messages/time.hpp"

namespace vitrine::feeds {

/// Refuses a schedule that is malformed or ambiguous. An empty one is fine, and never fires.
status check_schedule(const pb::Schedule& schedule);

/// The first time later than `after` at which `schedule` fires; nothing if it is empty or would be refused.
///
/// A time of day that a clock change skips fires when the gap ends, and one that it repeats fires the first
/// time. `every_minutes` counts elapsed time from 1970, so its ticks do not depend on `after` or on the zone.
std::optional<instant> next_fetch(const pb::Schedule& schedule, instant after);

}  // namespace vitrine::feeds
