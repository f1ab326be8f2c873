#include "actors/feeds/formats/limits.hpp"

#include <algorithm>

#include <fmt/format.h>

namespace vitrine::feeds {

tl::unexpected<error> past_limit(std::string_view what, std::string_view setting, std::uint64_t limit) {
  return fail(errc::too_large, fmt::format("{} (the limit is {})", what, limit),
              fmt::format("If the file is as it should be, raise the node's setting `feeds.{}`", setting));
}

tl::unexpected<error> row_too_large(std::uint64_t line, const config::feed_limits& limits) {
  return past_limit(fmt::format("The row at line {} has too many bytes", line), "max_row_bytes",
                    limits.max_row_bytes);
}

tl::unexpected<error> too_many_columns(std::uint64_t line, const config::feed_limits& limits) {
  return past_limit(fmt::format("The file has too many columns at line {}", line), "max_columns",
                    limits.max_columns);
}

tl::unexpected<error> nested_too_deep(std::uint64_t line, const config::feed_limits& limits) {
  return past_limit(fmt::format("The file is nested too deeply at line {}", line), "max_nesting",
                    limits.max_nesting);
}

tl::unexpected<error> too_many_members(const config::feed_limits& limits) {
  return past_limit("The archive has too many members", "max_archive_members", limits.max_archive_members);
}

tl::unexpected<error> too_much_to_look_up(std::string_view what, const config::feed_limits& limits) {
  return past_limit(fmt::format("{} have too many bytes to hold in memory", what), "max_lookup_bytes",
                    limits.max_lookup_bytes);
}

status unpack_budget::count_unpacked(std::uint64_t bytes) {
  // Small files may pack as well as they like: they cost little however far they expand.
  constexpr std::uint64_t bytes_at_any_ratio = 256 * config::mib;
  unpacked_bytes_ += bytes;
  if (unpacked_bytes_ > limits_.max_unpacked_bytes)
    return past_limit("The file unpacks to too many bytes", "max_unpacked_bytes", limits_.max_unpacked_bytes);
  if (unpacked_bytes_ > bytes_at_any_ratio &&
      unpacked_bytes_ / std::max<std::uint64_t>(packed_bytes_, 1) > limits_.max_unpack_ratio)
    return past_limit("The file unpacks to too many times its size", "max_unpack_ratio",
                      limits_.max_unpack_ratio);
  return {};
}

status unpack_budget::count_member() {
  if (++members_ > limits_.max_archive_members)
    return too_many_members(limits_);
  return {};
}

}  // namespace vitrine::feeds
