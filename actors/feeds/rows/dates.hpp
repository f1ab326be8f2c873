#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "actors/feeds/rows/spelling.hpp"
#include "messages/error.hpp"

namespace vitrine::feeds {

/// Which moment a date without a time stands for.
enum class day_edge { start, end };

/// As `pb::Period`: microseconds since 1970, with zero for an open side.
struct period {
  std::int64_t start = 0;
  std::int64_t end = 0;
};

/// Reads dates under one feed's settings. Its results are microseconds since 1970, and never zero.
class date_reader {
 public:
  /// Takes `FeedSettings.time_zone` and `date_order`, which `check` must have passed.
  date_reader(std::string_view time_zone, std::string_view date_order);
  ~date_reader();

  static status check(std::string_view time_zone, std::string_view date_order);

  reading<std::int64_t> read_date(std::string_view text, day_edge edge) const;

  /// Reads "start/end". Either side may be empty.
  reading<period> read_period(std::string_view text) const;

  /// Reads the two sides of a period that came apart.
  reading<period> read_period(std::string_view start, std::string_view end) const;

 private:
  struct zone;
  /// Null for UTC.
  std::unique_ptr<zone> zone_;
  std::string order_;
};

}  // namespace vitrine::feeds
