#include "cluster/replay/replay.hpp"

#include <fmt/format.h>

#include "cluster/platform/channel.hpp"
#include "cluster/replay/replayers.hpp"

namespace vitrine::cluster {
namespace {

namespace fs = std::filesystem;

/// The folder is built under this name inside its final place. Should the process be killed, what is left
/// has a part of a data folder but no manifest, and no node will claim that.
constexpr std::string_view building_site = "scratch";

result<replay_report> build_folder(const platform& platform, const fs::path& log, config::settings settings,
                                   std::vector<kind_definition> kinds, const replay_options& options) {
  const auto source = VITRINE_TRY(platform.disk.open(log, open_mode::read));
  if (std::error_code unknown; !fs::is_regular_file(log, unknown))
    return fail(errc::invalid, log.string() + " is not a regular file", "Save the log as a file first");
  std::optional<exported_log> exported;
  if (VITRINE_TRY(exported_log::recognise(*source))) {
    exported = VITRINE_TRY(exported_log::open(platform.disk, log));
    settings.storage.shards = exported->header().manifest().shards();
  }
  const auto target = VITRINE_TRY(engine::open(platform, std::move(settings), std::move(kinds)));
  VITRINE_TRY(target->set_outside_effects(false));
  auto report = VITRINE_TRY(exported ? replay_exported(*target, *exported, options)
                                     : replay_typed(*target, *source, options));
  VITRINE_TRY(target->stop());
  return report;
}

/// Moves a finished folder up into `root`. The manifest goes last, as it is what makes a data folder.
status move_into_place(disk& disk, const fs::path& root) {
  const auto site = root / building_site;
  for (const auto& name : VITRINE_TRY(disk.list(site)))
    if (name != manifest_name && name != building_site)
      VITRINE_TRY(disk.rename(site / name, root / name));
  VITRINE_TRY(disk.sync_folder(root));
  VITRINE_TRY(disk.rename(site / manifest_name, root / manifest_name));
  VITRINE_TRY(disk.sync_folder(root));
  return disk.remove(site);
}

}  // namespace

std::string replay_report::text() const {
  auto lines = fmt::format("Restored {} snapshot rows and {} blobs, and replayed {} entries.\n",
                           snapshot_rows, blobs, replayed);
  if (anonymised)
    lines += "The log is anonymised, so it has no blobs and may lack index rows.\n";
  if (copied != 0)
    lines += fmt::format(
        "Took the recorded writes of {} entries that ran under settings older than the snapshot.\n", copied);
  if (differing != 0)
    lines += fmt::format("{} entries wrote something else than the log records, first at position {}.\n",
                         differing, first_difference);
  for (const auto& [line, why] : refusals)
    lines += fmt::format("Line {} was refused: {}\n", line, why.detail());
  if (refused > refusals.size())
    lines += fmt::format("{} more lines were refused.\n", refused - refusals.size());
  return lines;
}

result<replay_report> replay_log(const platform& platform, const fs::path& log, config::settings settings,
                                 std::vector<kind_definition> kinds, const replay_options& options) {
  const auto root = settings.data;
  if (root.empty())
    return fail(errc::invalid, "No data folder is named", "Name a new folder");
  // A file system of its own has this folder from the start.
  for (const auto& name : VITRINE_TRY(platform.disk.list(root)))
    if (name != "lost+found")
      return fail(errc::conflict, root.string() + " is not empty, and replay only makes new data folders",
                  "Name a new folder");
  std::error_code unknown;
  const bool existed = fs::exists(fs::symlink_status(root, unknown));
  VITRINE_TRY(platform.disk.make_folder(root));

  settings.data /= building_site;
  replay_report report;
  const auto built = guarded([&]() -> status {
    report = VITRINE_TRY(build_folder(platform, log, std::move(settings), std::move(kinds), options));
    return {};
  });
  if (!built) {
    std::ignore = platform.disk.remove(existed ? root / building_site : root);
    return fail(built.error());
  }
  VITRINE_TRY(move_into_place(platform.disk, root));
  return report;
}

}  // namespace vitrine::cluster
