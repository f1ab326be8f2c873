#include "cluster/replay/exported_log.hpp"

#include <fmt/format.h>

#include "cluster/store/data_folder.hpp"
#include "cluster/store/record_file.hpp"
#include "messages/wire.hpp"

namespace vitrine::cluster {

result<bool> exported_log::recognise(const file& source) {
  char first = 0;
  VITRINE_TRY(source.read(0, {&first, 1}));
  return first == record_mark.front();
}

tl::unexpected<error> exported_log::broken_at(std::uint64_t offset) const {
  return fail(errc::corrupt, fmt::format("{} is cut short or damaged at byte {}", path_.string(), offset),
              "Copy or export it again");
}

result<exported_log> exported_log::open(disk& disk, const std::filesystem::path& path) {
  exported_log log;
  log.path_ = path;
  log.source_ = VITRINE_TRY(disk.open(path, open_mode::read));
  const error other{errc::invalid, path.string() + " is not an exported log",
                    "Make one with `vitrine log export`"};
  if (!VITRINE_TRY(recognise(*log.source_)))
    return fail(other);
  record_reader reader(*log.source_);
  const auto payload = VITRINE_TRY(reader.next());
  if (!payload)
    return log.broken_at(0);
  const auto first = from_bytes<pb::ExportRecord>(*payload);
  if (!first || !first->has_header())
    return fail(other);
  log.header_ = first->header();
  VITRINE_TRY(check_manifest(log.header_.manifest(), path.string()));
  return log;
}

status exported_log::read(const std::function<status(pb::ExportRecord&)>& take) const {
  record_reader reader(*source_);
  VITRINE_TRY(reader.next());
  pb::ExportRecord record;
  // The parts of the file come in the order of their field numbers.
  auto part = pb::ExportRecord::kSnapshot;
  while (const auto payload = VITRINE_TRY(reader.next())) {
    VITRINE_TRY(from_bytes(*payload, record));
    if (record.record_case() < part)
      break;
    part = record.record_case();
    if (part == pb::ExportRecord::kEnd)
      return reader.offset() == source_->size() ? status{} : broken_at(reader.offset());
    VITRINE_TRY(take(record));
  }
  return broken_at(reader.offset());
}

}  // namespace vitrine::cluster
