#include "config/table.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "config/address.hpp"
#include "messages/names.hpp"

namespace vitrine::config {
namespace {

constexpr std::uint64_t tib = 1024 * gib;
constexpr std::uint64_t million = 1'000'000;
constexpr std::uint64_t day_ms = 86'400'000;

status check_address(std::string_view text) {
  VITRINE_TRY(parse_address(text));
  return {};
}

status check_log_level(std::string_view text) {
  constexpr std::array<std::string_view, 6> levels{"trace", "debug", "info", "warn", "error", "off"};
  if (std::ranges::find(levels, text) == levels.end())
    return fail(errc::invalid, fmt::format("\"{}\" is not a log level", text),
                fmt::format("Use one of {}", fmt::join(levels, ", ")));
  return {};
}

setting number(std::string_view key, std::uint64_t& value, std::uint64_t min, std::uint64_t max) {
  return {key, number_setting{&value, min, max}};
}

}  // namespace

// A number's key is the spelling of its member, so the two cannot drift apart.
#define VITRINE_NUMBER(member, min, max) number(#member, values.member, min, max)

std::vector<setting> table_of(settings& values) {
  return {
      {"data", &values.data},
      {"node", text_setting{&values.node, [](std::string_view name) { return check_name("node", name); }}},
      {"region",
       text_setting{&values.region, [](std::string_view name) { return check_name("region", name); }}},
      {"log_level", text_setting{&values.log_level, check_log_level}},

      {"http.listen", text_setting{&values.http.listen, check_address}},
      {"http.tls_certificate", &values.http.tls_certificate},
      {"http.tls_key", &values.http.tls_key},
      VITRINE_NUMBER(http.threads, 0, 256),
      VITRINE_NUMBER(http.max_connections, 1, million),
      // Beast cannot hold a header field of 64 KiB.
      VITRINE_NUMBER(http.max_header_bytes, kib, 60 * kib),
      VITRINE_NUMBER(http.max_body_bytes, kib, gib),
      VITRINE_NUMBER(http.max_buffered_bytes, kib, tib),
      VITRINE_NUMBER(http.max_calls_in_flight, 1, million),
      VITRINE_NUMBER(http.max_uploads_in_flight, 1, 4096),
      VITRINE_NUMBER(http.header_timeout_ms, 10, day_ms),
      VITRINE_NUMBER(http.body_timeout_ms, 10, day_ms),
      VITRINE_NUMBER(http.min_bytes_per_second, 1, gib),
      VITRINE_NUMBER(http.idle_timeout_ms, 10, day_ms),
      VITRINE_NUMBER(http.shutdown_timeout_ms, 0, day_ms),

      VITRINE_NUMBER(storage.shards, 1, 1024),
      VITRINE_NUMBER(storage.cache_bytes, mib, tib),
      VITRINE_NUMBER(storage.write_buffer_bytes, mib, 4 * gib),
      VITRINE_NUMBER(storage.min_free_bytes, 0, 1024 * tib),
      VITRINE_NUMBER(storage.log_segment_bytes, 64 * kib, gib),
      VITRINE_NUMBER(storage.log_max_bytes, mib, 1024 * tib),
      VITRINE_NUMBER(storage.log_retention_hours, 1, 87'600),

      VITRINE_NUMBER(runtime.threads, 0, 1024),
      VITRINE_NUMBER(runtime.jobs, 1, 256),
      VITRINE_NUMBER(runtime.max_live_entities_per_shard, 1, 10 * million),
      VITRINE_NUMBER(runtime.entity_idle_ms, 10, day_ms),
      VITRINE_NUMBER(runtime.max_queued_requests_per_shard, 1, million),

      VITRINE_NUMBER(feeds.max_file_bytes, kib, tib),
      VITRINE_NUMBER(feeds.max_unpacked_bytes, kib, 16 * tib),
      VITRINE_NUMBER(feeds.max_unpack_ratio, 1, million),
      VITRINE_NUMBER(feeds.max_archive_members, 1, million),
      VITRINE_NUMBER(feeds.max_row_bytes, kib, 256 * mib),
      VITRINE_NUMBER(feeds.max_columns, 1, 65'536),
      VITRINE_NUMBER(feeds.max_nesting, 4, 256),
      VITRINE_NUMBER(feeds.max_lookup_bytes, kib, 64 * gib),
      VITRINE_NUMBER(feeds.sort_buffer_bytes, 64 * kib, 2 * gib),

      {"outbound.allow", &values.outbound.allow},
      {"outbound.ca_file", &values.outbound.ca_file},
      VITRINE_NUMBER(outbound.max_transfers, 1, 65'536),
      VITRINE_NUMBER(outbound.max_queued_transfers, 1, million),
      VITRINE_NUMBER(outbound.max_redirects, 0, 50),
      VITRINE_NUMBER(outbound.connect_timeout_ms, 10, day_ms),
      VITRINE_NUMBER(outbound.stall_timeout_ms, 10, day_ms),
      VITRINE_NUMBER(outbound.fetch_timeout_ms, 10, day_ms),
  };
}

#undef VITRINE_NUMBER

}  // namespace vitrine::config
