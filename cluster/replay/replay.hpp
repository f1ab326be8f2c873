#pragma once

#include <optional>

#include "cluster/platform/platform.hpp"
#include "cluster/runtime/entity.hpp"
#include "config/settings.hpp"

namespace vitrine::cluster {

struct replay_options {
  /// The last position to replay, as `dump_log` shows it.
  std::optional<std::uint64_t> until{};
  /// Told the reply to each command that is run, in order.
  std::function<void(std::uint64_t position, const pb::Reply& reply)> on_reply{};
};

struct replay_report {
  struct refusal {
    std::uint64_t line = 0;
    error why{};
  };
  static constexpr std::size_t max_listed_refusals = 100;

  bool anonymised = false;
  std::uint64_t snapshot_rows = 0;
  std::uint64_t blobs = 0;
  /// Entries, or typed lines, that were run again.
  std::uint64_t replayed = 0;
  /// Entries whose recorded writes were taken, because they ran under settings older than the snapshot.
  std::uint64_t copied = 0;
  /// Entries that now write something else than they did, and the position of the first.
  std::uint64_t differing = 0;
  std::uint64_t first_difference = 0;
  /// Typed lines that their entity refused, and the first of them.
  std::uint64_t refused = 0;
  std::vector<refusal> refusals{};
  /// The latest time in what was replayed.
  std::optional<instant> end_time{};

  /// Sentences for people, each line ended.
  std::string text() const;
};

/// Makes the data folder `settings.data`, which must be missing or empty, by running the commands in `log`
/// again: an exported log, or JSON Lines. The folder has outside effects off. A failure leaves nothing
/// behind. It blocks.
result<replay_report> replay_log(const platform& platform, const std::filesystem::path& log,
                                 config::settings settings, std::vector<kind_definition> kinds,
                                 const replay_options& options = {});

}  // namespace vitrine::cluster
