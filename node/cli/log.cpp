#include <csignal>

#include <fmt/format.h>

#include "cluster/platform/machine.hpp"
#include "cluster/replay/digest.hpp"
#include "cluster/replay/dump.hpp"
#include "cluster/replay/export.hpp"
#include "cluster/replay/replay.hpp"
#include "node/cli/setting_flags.hpp"
#include "node/cli/terminal.hpp"
#include "node/features.hpp"

namespace vitrine::cli {
namespace {

constexpr std::size_t dump_batch_bytes = 64 * config::kib;

/// Each subcommand fills those that it takes.
struct log_options {
  std::string data{};
  std::string file{};
  cluster::export_options exporting{};
  cluster::dump_filter filter{};
  setting_flags settings{};
};

result<exit_code> export_history(const log_options& options) {
  const auto report = VITRINE_TRY(cluster::export_log(cluster::local_disk(), options.data, options.file,
                                                      node::all_kinds(), options.exporting));
  VITRINE_TRY(print_lines(report.text()));
  return exit_code::succeeded;
}

result<exit_code> replay_history(const log_options& options) {
  const auto settings = VITRINE_TRY(options.settings.load({{"data", options.data}}));
  const cluster::machine machine(settings.runtime);
  const auto report = VITRINE_TRY(cluster::replay_log(machine.platform(), options.file, settings,
                                                      node::all_kinds(), {.until = options.filter.until}));
  VITRINE_TRY(print_lines(report.text() +
                          "Outside effects are off in the new folder until an operator PATCHes /v1/node with "
                          "{\"outside_effects\": true}."));
  return exit_code::succeeded;
}

result<exit_code> digest_data(const log_options& options) {
  VITRINE_TRY(print(VITRINE_TRY(cluster::digest_folder(cluster::local_disk(), options.data)) + '\n'));
  return exit_code::succeeded;
}

result<exit_code> dump_history(const log_options& options) {
  if (options.data.empty() == options.file.empty())
    return fail(errc::invalid, "There must be one log to dump", "Give either --data DIR or an exported FILE");
  // A reader that has seen enough, such as `head`, ends this command as it does any other filter.
  std::signal(SIGPIPE, SIG_DFL);
  std::string batch;
  const auto dumped =
      cluster::dump_log(cluster::local_disk(), options.data.empty() ? options.file : options.data,
                        node::all_kinds(), options.filter, [&](std::string_view line) {
                          batch.append(line).push_back('\n');
                          return batch.size() < dump_batch_bytes ? status{} : print(std::exchange(batch, {}));
                        });
  VITRINE_TRY(print(batch));
  VITRINE_TRY(dumped);
  return exit_code::succeeded;
}

}  // namespace

command log_command() {
  const auto options = std::make_shared<log_options>();
  const argument data{"--data", "DIR", &options->data, "A data folder, where a node may be running", true};
  const argument until{"--until", "POSITION", &options->filter.until, "The last position, as dump shows it"};

  command exporting{"export",
                    "Write a data folder's history to one file",
                    {data,
                     {"--out", "FILE", &options->file, "The file to write", true},
                     {"--anonymise", "", &options->exporting.anonymise, "Replace user ids with pseudonyms"}},
                    run_with(options, export_history)};
  command replaying{"replay", "Make a new data folder by running a log's commands again",
                    options->settings.after({
                        {"FILE", "", &options->file, "An exported log, or JSON Lines", true},
                        {"--data", "NEW_DIR", &options->data, "A missing or empty folder", true},
                        until,
                    }),
                    run_with(options, replay_history)};
  command digesting{
      "digest", "Print a hash of all that a data folder holds", {data}, run_with(options, digest_data)};
  command dumping{"dump",
                  "Print logged commands as JSON Lines",
                  {{"FILE", "", &options->file, "An exported log"},
                   {"--data", "DIR", &options->data, "Or else a data folder"},
                   {"--kind", "KIND", &options->filter.kind, "Only entities of this kind, such as product"},
                   {"--owner", "OWNER", &options->filter.owner, "Only this owner's, such as a catalog's"},
                   {"--key", "KEY", &options->filter.key, "Only those with this key, such as a product's id"},
                   until},
                  run_with(options, dump_history)};
  return {
      .name = "log",
      .summary = "Export, replay and inspect the message log",
      .subcommands = {std::move(exporting), std::move(replaying), std::move(digesting), std::move(dumping)}};
}

}  // namespace vitrine::cli
