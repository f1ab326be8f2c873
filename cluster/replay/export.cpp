#include "cluster/replay/export.hpp"

#include <fmt/format.h>

#include "cluster/replay/anonymiser.hpp"
#include "cluster/replay/kept_history.hpp"
#include "cluster/store/record_file.hpp"

namespace vitrine::cluster {
namespace {

namespace fs = std::filesystem;

/// The size at which rows and blobs go on in another record.
constexpr std::size_t export_chunk_bytes = config::mib;

using open_blobs = std::map<std::string, std::unique_ptr<file>>;

/// Adds the folder's blobs to `blobs`. Once open, a blob can be read even if the node removes it.
status hold_blobs(disk& disk, const data_folder& folder, open_blobs& blobs) {
  for (const auto& id : VITRINE_TRY(disk.list(folder.blobs()))) {
    auto opened = disk.open(folder.blobs() / id, open_mode::read);
    if (opened)
      blobs[id] = std::move(*opened);
    else if (opened.error().code != errc::not_found)
      return fail(opened.error());
  }
  return {};
}

class export_writer {
 public:
  export_writer(file& out, std::optional<anonymiser> names) : out_(out), names_(std::move(names)) {}

  result<export_report> write_all(const pb::Manifest& manifest, const kept_history& history,
                                  const open_blobs& blobs) {
    *record_.mutable_header()->mutable_manifest() = manifest;
    record_.mutable_header()->set_anonymised(names_.has_value());
    VITRINE_TRY(write_record());
    for (shard_id shard = 0; shard <= manifest.shards(); ++shard)
      VITRINE_TRY(write_rows(history, shard));
    for (const auto& [id, blob] : blobs)
      VITRINE_TRY(write_blob(*blob));
    VITRINE_TRY(history.for_each_entry([this](pb::Entry& entry) { return write_entry(entry); }));
    record_.set_end(true);
    VITRINE_TRY(write_record());
    VITRINE_TRY(out_.sync());
    report_.bytes = out_.size();
    return report_;
  }

 private:
  status write_record() { return append_record(out_, to_bytes(std::exchange(record_, {})), 0); }

  status write_rows(const kept_history& history, shard_id shard) {
    std::size_t bytes = 0;
    VITRINE_TRY(history.for_each_row(shard, [&](std::string_view key, std::string_view value) -> status {
      record_.mutable_snapshot()->set_shard(shard);
      auto& writes = *record_.mutable_snapshot()->mutable_writes();
      auto& row = add_write(writes, pb::Write::put, std::string(key), std::string(value));
      if (names_ && !VITRINE_TRY(names_->rewrite(row))) {
        writes.RemoveLast();
        ++report_.left_out;
        return {};
      }
      ++report_.snapshot_rows;
      bytes += key.size() + value.size();
      if (bytes < export_chunk_bytes)
        return {};
      bytes = 0;
      return write_record();
    }));
    return record_.has_snapshot() ? write_record() : status{};
  }

  status write_blob(const file& blob) {
    if (names_) {
      ++report_.left_out;
      return {};
    }
    ++report_.blobs;
    for (std::uint64_t offset = 0; offset == 0 || offset < blob.size(); offset += export_chunk_bytes) {
      auto& data = *record_.mutable_blob()->mutable_data();
      data.resize(std::min(export_chunk_bytes, blob.size() - offset));
      data.resize(VITRINE_TRY(blob.read(offset, data)));
      record_.mutable_blob()->set_last(offset + export_chunk_bytes >= blob.size());
      VITRINE_TRY(write_record());
    }
    return {};
  }

  status write_entry(pb::Entry& entry) {
    if (names_)
      VITRINE_TRY(names_->rewrite(entry));
    ++report_.entries;
    *record_.mutable_entry() = std::move(entry);
    return write_record();
  }

  file& out_;
  std::optional<anonymiser> names_;
  pb::ExportRecord record_;
  export_report report_;
};

}  // namespace

std::string export_report::text() const {
  auto lines = fmt::format("Exported {} snapshot rows, {} blobs and {} entries in {} bytes.\n", snapshot_rows,
                           blobs, entries, bytes);
  if (left_out != 0)
    lines += fmt::format("Left out {} rows and blobs that cannot be checked for user ids.\n", left_out);
  return lines;
}

result<export_report> export_log(disk& disk, const fs::path& data, const fs::path& out,
                                 std::vector<kind_definition> kinds, const export_options& options) {
  const auto folder = VITRINE_TRY(data_folder::inspect(disk, data));
  std::error_code unknown;
  if (const auto there = fs::status(out, unknown); fs::exists(there) && !fs::is_regular_file(there))
    return fail(errc::invalid, out.string() + " is not a regular file", "Name a file to write");

  // Before, for blobs that are released just after the log's end, and after, for those held just before it.
  open_blobs blobs;
  VITRINE_TRY(hold_blobs(disk, folder, blobs));
  const auto history = VITRINE_TRY(kept_history::open(disk, folder, kept_history::start::oldest_base));
  VITRINE_TRY(hold_blobs(disk, folder, blobs));

  const kind_registry registry(std::move(kinds));
  std::optional<anonymiser> names;
  if (options.anonymise)
    names.emplace(registry, folder.manifest().shards());

  const auto draft = fs::path(out) += ".partial";
  const auto target = VITRINE_TRY(disk.open(draft, open_mode::create));
  auto report = export_writer(*target, std::move(names)).write_all(folder.manifest(), history, blobs);
  if (!report) {
    std::ignore = disk.remove(draft);
    if (report.error().code == errc::disk_full)
      report.error().cause = "The disk has no room for " + out.string();
    return report;
  }
  VITRINE_TRY(disk.rename(draft, out));
  VITRINE_TRY(disk.sync_folder(fs::absolute(out).parent_path()));
  return report;
}

}  // namespace vitrine::cluster
