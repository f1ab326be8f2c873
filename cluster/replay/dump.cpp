#include "cluster/replay/dump.hpp"

#include "cluster/replay/command_lines.hpp"
#include "cluster/replay/exported_log.hpp"
#include "cluster/replay/kept_history.hpp"

namespace vitrine::cluster {
namespace {

status for_each_entry_of(disk& disk, const std::filesystem::path& source,
                         const std::function<status(pb::Entry&)>& take) {
  if (std::error_code unknown; std::filesystem::is_directory(source, unknown)) {
    const auto folder = VITRINE_TRY(data_folder::inspect(disk, source));
    return VITRINE_TRY(kept_history::open(disk, folder, kept_history::start::oldest_base))
        .for_each_entry(take);
  }
  return VITRINE_TRY(exported_log::open(disk, source)).read([&](pb::ExportRecord& record) {
    return record.has_entry() ? take(*record.mutable_entry()) : status{};
  });
}

bool passes(const dump_filter& filter, const pb::Command& command) {
  return (!filter.kind || filter.kind == command.kind()) &&
         (!filter.owner || filter.owner == command.owner()) && (!filter.key || filter.key == command.key());
}

}  // namespace

status dump_log(disk& disk, const std::filesystem::path& source, std::vector<kind_definition> kinds,
                const dump_filter& filter, const std::function<status(std::string_view line)>& print) {
  const kind_registry registry(std::move(kinds));
  std::uint64_t position = 0;
  const auto past_until = [&] { return filter.until && position > *filter.until; };
  const auto outcome = for_each_entry_of(disk, source, [&](const pb::Entry& entry) -> status {
    ++position;
    if (past_until())
      return fail(errc::gone, "The rest is not wanted");
    for (const auto& request : entry.requests())
      for (const auto& command : request.commands())
        if (passes(filter, command))
          VITRINE_TRY(print(print_command_line(registry, position, entry, request, command)));
    return {};
  });
  return past_until() ? status{} : outcome;
}

}  // namespace vitrine::cluster
