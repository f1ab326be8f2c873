#pragma once

#include <set>

#include "cluster/platform/gate.hpp"
#include "cluster/platform/metrics.hpp"
#include "config/settings.hpp"
#include "messages/cluster.pb.h"

namespace vitrine::cluster {

/// An open segment, which reads as it was then even if it grows or is removed.
struct segment_file {
  std::uint64_t number = 0;
  std::unique_ptr<file> source{};
};

/// The segment files of a log, for reading. Safe beside a node that is writing them.
class log_segments {
 public:
  log_segments(disk& disk, std::filesystem::path folder) : disk_(disk), folder_(std::move(folder)) {}

  /// In order.
  result<std::vector<std::uint64_t>> numbers() const;

  std::filesystem::path path(std::uint64_t number) const;

  /// Calls `take` with each entry in the segments from `first` on, and returns where the last segment's whole
  /// records end. A torn end is passed over; damage to anything that had been synced is an error.
  result<std::uint64_t> read(std::uint64_t first, const std::function<status(pb::Entry&)>& take) const;

  /// The two halves of `read`, for a reader that must fix the log's extent before it begins.
  result<std::vector<segment_file>> open_from(std::uint64_t first) const;
  result<std::uint64_t> read(const std::vector<segment_file>& opened, std::uint64_t first,
                             const std::function<status(pb::Entry&)>& take) const;

  /// When the segment's first entry was made, if it has one.
  result<std::optional<instant>> first_time(std::uint64_t number) const;

 private:
  disk& disk_;
  std::filesystem::path folder_;
};

/// The node's one physical log. Entries that arrive together share a sync. Any thread may call it.
class message_log {
 public:
  /// Told the segment that holds the entry once it is durable. After `errc::unavailable` it may or may not
  /// be; after any other error it is not.
  using on_durable = std::function<void(result<std::uint64_t>)>;

  message_log(const platform& platform, std::filesystem::path folder,
              const config::storage_settings& settings, metrics& metrics);

  /// Hands over the entries from segment `first` on, and cuts off a torn end. New entries go to segment
  /// `lowest_new` or a later one. Call it once, before `append`.
  status recover(std::uint64_t first, std::uint64_t lowest_new,
                 const std::function<status(pb::Entry&)>& take);

  void append(std::string entry, on_durable done);

  /// Says that an entry of `segment` is now in the store.
  void installed(std::uint64_t segment);

  /// Every entry in segments before this one is installed.
  std::uint64_t floor() const;

  /// Makes the next entry start a new segment.
  void close_segment();

  /// Fails once a sync has failed: only a restart can find out what the disk holds.
  status health() const;

  const log_segments& segments() const { return segments_; }

 private:
  struct waiting {
    std::string entry;
    on_durable done;
  };

  void write_queued();
  status write_group(const std::vector<waiting>& group, std::uint64_t segment);
  status open_segment(std::uint64_t segment);
  tl::unexpected<error> break_down(const error& why);

  const platform& platform_;
  std::filesystem::path folder_;
  config::storage_settings settings_;
  log_segments segments_;
  prometheus::Counter& bytes_written_;
  prometheus::Histogram& sync_seconds_;

  mutable std::mutex mutex_;
  std::vector<waiting> queue_;
  bool writing_ = false;
  /// Where the next entry goes.
  std::uint64_t segment_ = 1;
  bool segment_used_ = false;
  std::multiset<std::uint64_t> uninstalled_;
  std::optional<error> broken_;

  // Only the writing task touches these.
  std::unique_ptr<file> file_;
  std::uint64_t file_segment_ = 0;

  gate gate_;
};

}  // namespace vitrine::cluster
