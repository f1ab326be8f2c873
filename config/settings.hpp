#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

// Every setting of a node, with its default. docs/configuration.md describes them.

namespace vitrine::config {

constexpr std::uint64_t kib = 1024;
constexpr std::uint64_t mib = 1024 * kib;
constexpr std::uint64_t gib = 1024 * mib;

struct http_settings {
  std::string listen = "127.0.0.1:8080";
  /// PEM files. Setting both turns TLS on.
  std::filesystem::path tls_certificate{};
  std::filesystem::path tls_key{};
  /// Threads that serve sockets. Zero means one for each core.
  std::uint64_t threads = 0;
  std::uint64_t max_connections = 4096;
  std::uint64_t max_header_bytes = 32 * kib;
  /// For JSON bodies. Uploads have `feeds.max_file_bytes`.
  std::uint64_t max_body_bytes = 8 * mib;
  /// The JSON bodies of all calls in flight, together.
  std::uint64_t max_buffered_bytes = 256 * mib;
  std::uint64_t max_calls_in_flight = 2048;
  std::uint64_t max_uploads_in_flight = 64;
  std::uint64_t header_timeout_ms = 10'000;
  /// The longest wait for a client to send or take more of a body.
  std::uint64_t body_timeout_ms = 30'000;
  /// A client that stays slower than this uses up `body_timeout_ms`, however often it sends or takes a byte.
  std::uint64_t min_bytes_per_second = 1024;
  std::uint64_t idle_timeout_ms = 60'000;
  /// The longest wait for calls in flight when the node stops.
  std::uint64_t shutdown_timeout_ms = 20'000;
};

struct storage_settings {
  /// Fixed when the data folder is made.
  std::uint64_t shards = 64;
  std::uint64_t cache_bytes = 64 * mib;
  std::uint64_t write_buffer_bytes = 64 * mib;
  /// Writes are refused when the disk has less room, so that the store can still flush and compact.
  std::uint64_t min_free_bytes = 256 * mib;
  std::uint64_t log_segment_bytes = 64 * mib;
  std::uint64_t log_max_bytes = 16 * gib;
  std::uint64_t log_retention_hours = 168;
};

struct runtime_settings {
  /// Zero means one for each core.
  std::uint64_t threads = 0;
  /// Feed runs and sweeps that may work at once.
  std::uint64_t jobs = 4;
  std::uint64_t max_live_entities_per_shard = 512;
  std::uint64_t entity_idle_ms = 60'000;
  std::uint64_t max_queued_requests_per_shard = 1024;
};

struct feed_limits {
  std::uint64_t max_file_bytes = 8 * gib;
  std::uint64_t max_unpacked_bytes = 64 * gib;
  /// Unpacked bytes for each packed one, once past the first 256 MiB.
  std::uint64_t max_unpack_ratio = 1000;
  std::uint64_t max_archive_members = 10'000;
  std::uint64_t max_row_bytes = 8 * mib;
  std::uint64_t max_columns = 4096;
  std::uint64_t max_nesting = 64;
  /// What a reader may hold to make sense of later rows: a workbook's strings, a shop's parent products.
  std::uint64_t max_lookup_bytes = 256 * mib;
  /// Rows that a run sorts in memory before it spills them to disk.
  std::uint64_t sort_buffer_bytes = 32 * mib;
};

struct outbound_settings {
  /// Loopback, private and link-local networks that may be called all the same, as CIDR.
  std::vector<std::string> allow{};
  /// Certificate authorities to trust in place of the system's.
  std::filesystem::path ca_file{};
  std::uint64_t max_transfers = 64;
  std::uint64_t max_queued_transfers = 10'000;
  std::uint64_t max_redirects = 5;
  std::uint64_t connect_timeout_ms = 15'000;
  /// The longest wait for more of an answer.
  std::uint64_t stall_timeout_ms = 120'000;
  std::uint64_t fetch_timeout_ms = 3'600'000;
};

struct settings {
  std::filesystem::path data{};
  std::string node = "node-1";
  std::string region = "default";
  std::string log_level = "info";
  http_settings http{};
  storage_settings storage{};
  runtime_settings runtime{};
  feed_limits feeds{};
  outbound_settings outbound{};
};

}  // namespace vitrine::config
