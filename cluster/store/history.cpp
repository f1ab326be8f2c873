#include "cluster/store/history.hpp"

#include <charconv>

#include <fmt/format.h>

namespace vitrine::cluster {
namespace {

/// The size and age of the log from one segment on.
struct log_extent {
  std::uint64_t bytes = 0;
  duration age{};
};

result<log_extent> extent_from(const platform& platform, const log_segments& segments, std::uint64_t first) {
  log_extent extent;
  std::optional<instant> oldest;
  for (const auto number : VITRINE_TRY(segments.numbers())) {
    if (number < first)
      continue;
    extent.bytes += VITRINE_TRY(platform.disk.open(segments.path(number), open_mode::read))->size();
    if (!oldest)
      oldest = VITRINE_TRY(segments.first_time(number));
  }
  extent.age = oldest ? platform.clock.now() - *oldest : duration{};
  return extent;
}

/// Removes the files in `folder` whose names are numbers below `first_kept`.
status drop_before(disk& disk, const std::filesystem::path& folder, std::uint64_t first_kept) {
  for (const auto& name : VITRINE_TRY(disk.list(folder)))
    if (name < fmt::format("{:012}", first_kept))
      VITRINE_TRY(disk.remove(folder / name));
  return {};
}

}  // namespace

result<std::vector<log_base>> list_bases(disk& disk, const data_folder& folder) {
  std::vector<log_base> bases;
  const auto segments = VITRINE_TRY(log_segments(disk, folder.log()).numbers());
  for (const auto& name : VITRINE_TRY(disk.list(folder.bases()))) {
    log_base base{.checkpoint = folder.bases() / name};
    if (std::from_chars(name.data(), name.data() + name.size(), base.first_segment).ptr ==
        name.data() + name.size())
      bases.push_back(std::move(base));
  }
  if (bases.empty() || (bases.front().first_segment > 1 && !segments.empty() && segments.front() == 1))
    bases.insert(bases.begin(), log_base{});
  // A crash while a generation was dropped can leave its base without its first segments.
  while (bases.size() > 1 && (segments.empty() || segments.front() > bases.front().first_segment))
    bases.erase(bases.begin());
  return bases;
}

status add_base(const data_folder& folder, store& rows, message_log& log) {
  log.close_segment();
  const auto path = folder.bases() / fmt::format("{:012}", log.floor());
  return std::filesystem::exists(path) ? status{} : rows.checkpoint(path);
}

status trim_history(const platform& platform, const data_folder& folder,
                    const config::storage_settings& settings, store& rows, message_log& log) {
  const duration max_age = std::chrono::hours(settings.log_retention_hours);
  const auto& segments = log.segments();
  auto bases = VITRINE_TRY(list_bases(platform.disk, folder));
  const auto newest = VITRINE_TRY(extent_from(platform, segments, bases.back().first_segment));
  if (newest.age > max_age / 2 || newest.bytes > settings.log_max_bytes / 2) {
    VITRINE_TRY(add_base(folder, rows, log));
    // The base's name must be durable before what it replaces is removed.
    VITRINE_TRY(platform.disk.sync_folder(folder.bases()));
    bases = VITRINE_TRY(list_bases(platform.disk, folder));
  }

  auto kept = bases.end() - std::min<std::ptrdiff_t>(std::ssize(bases), 2);
  const auto all = VITRINE_TRY(extent_from(platform, segments, kept->first_segment));
  if (all.age > max_age || all.bytes > settings.log_max_bytes)
    kept = bases.end() - 1;
  VITRINE_TRY(drop_before(platform.disk, folder.log(), kept->first_segment));
  return drop_before(platform.disk, folder.bases(), kept->first_segment);
}

}  // namespace vitrine::cluster
