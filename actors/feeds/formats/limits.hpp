#pragma once

#include <cstdint>
#include <string_view>

#include "config/settings.hpp"
#include "messages/error.hpp"

// The refusals that every reader shares. Each names the setting that lifts it.

namespace vitrine::feeds {

/// "`what` (the limit is `limit`)", with `errc::too_large`. `setting` has no "feeds." in front.
tl::unexpected<error> past_limit(std::string_view what, std::string_view setting, std::uint64_t limit);

tl::unexpected<error> row_too_large(std::uint64_t line, const config::feed_limits& limits);

tl::unexpected<error> too_many_columns(std::uint64_t line, const config::feed_limits& limits);

tl::unexpected<error> nested_too_deep(std::uint64_t line, const config::feed_limits& limits);

tl::unexpected<error> too_many_members(const config::feed_limits& limits);

/// `what` is plural, such as "The workbook's strings".
tl::unexpected<error> too_much_to_look_up(std::string_view what, const config::feed_limits& limits);

/// Adds up what one upload unpacks to, over all its layers and members.
class unpack_budget {
 public:
  explicit unpack_budget(const config::feed_limits& limits) : limits_(limits) {}

  const config::feed_limits& limits() const { return limits_; }

  /// Notes that `bytes` of the upload itself were read.
  void count_packed(std::uint64_t bytes) { packed_bytes_ += bytes; }

  status count_unpacked(std::uint64_t bytes);

  status count_member();

 private:
  const config::feed_limits& limits_;
  std::uint64_t packed_bytes_ = 0;
  std::uint64_t unpacked_bytes_ = 0;
  std::uint64_t members_ = 0;
};

}  // namespace vitrine::feeds
