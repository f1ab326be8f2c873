#include <fmt/format.h>

#include "messages/json.hpp"
#include "messages/names.hpp"
#include "node/cli/connection_flags.hpp"
#include "node/cli/feed_run.hpp"
#include "node/cli/run_summary.hpp"
#include "node/cli/terminal.hpp"

namespace vitrine::cli {
namespace {

struct import_options {
  std::string catalog{};
  std::string file{};
  std::string feed = "main";
  bool supplemental = false;
  bool dry_run = false;
  bool json = false;
  connection_flags connection{};

  std::string catalog_path() const { return "/v1/catalogs/" + catalog; }
  std::string feed_path() const { return catalog_path() + "/feeds/" + feed; }
};

/// Absent if there is nothing at `path`.
result<std::optional<std::string>> look_up(node_client& node, const std::string& path) {
  auto found = node.call("GET", path, {});
  if (!found && found.error().code == errc::not_found)
    return std::nullopt;
  return VITRINE_TRY(std::move(found));
}

status make_what_is_missing(node_client& node, const import_options& options) {
  // The feed comes first, because its own key may read nothing else.
  if (const auto json = VITRINE_TRY(look_up(node, options.feed_path()))) {
    pb::FeedSettings existing;
    VITRINE_TRY(from_json(*json, existing));
    if (options.supplemental && existing.kind() != pb::FeedSettings::supplemental)
      return fail(errc::conflict,
                  fmt::format("{} is a primary feed, so this file would replace its products", options.feed),
                  "Name a supplemental feed with --feed");
    return {};
  }
  if (!VITRINE_TRY(look_up(node, options.catalog_path() + "/feeds?page_size=1"))) {
    if (options.supplemental)
      return fail(errc::not_found,
                  fmt::format("There is no catalog {} for this file to add to", options.catalog),
                  "Import its primary feed first");
    VITRINE_TRY(node.call("PUT", options.catalog_path(), "{}"));
    print_aside(fmt::format("Made the catalog {}.\n", options.catalog));
  }
  const auto* kind = options.supplemental ? "supplemental" : "primary";
  VITRINE_TRY(node.call("PUT", options.feed_path(), fmt::format(R"({{"kind": "{}"}})", kind)));
  print_aside(fmt::format("Made the {} feed {}.\n", kind, options.feed));
  return {};
}

std::string describe_import(const pb::Run& run, const import_options& options, const std::string& url) {
  const auto id = printable(run.id());
  auto text = fmt::format("{} {} of {}/{}, from {}{}: {}\n", run.dry_run() ? "Dry run" : "Run", id,
                          options.catalog, options.feed, printable(options.file), describe_format(run),
                          pb::Run::State_Name(run.state()));
  if (run.state() != pb::Run::failed)
    text += describe_counts({{"rows", run.rows()},
                             {"created", run.created()},
                             {"updated", run.updated()},
                             {"unchanged", run.unchanged()},
                             {"rejected", run.rejected()},
                             {"unmatched", run.unmatched(), false},
                             {"excluded by a rule", run.excluded(), false},
                             {"removed", run.removed()},
                             {"to remove once confirmed", run.would_remove(), false},
                             {"eligible", run.eligible()}});
  text += describe_findings(run) + describe_changes(run) + describe_error(run);
  if (run.dry_run())
    text += "\nThis was a dry run, so no product was changed.\n";
  else if (run.state() == pb::Run::held)
    text += fmt::format(
        "\nTo confirm it, with an admin key in KEY:\n"
        "  curl -X POST -H \"Authorization: Bearer $KEY\" '{}{}/runs/{}/confirm?wait=true'\n",
        printable(url), options.feed_path(), id);
  return text;
}

result<exit_code> import_file(const import_options& options) {
  VITRINE_TRY(check_name("catalog", options.catalog));
  VITRINE_TRY(check_name("feed", options.feed));
  auto file = VITRINE_TRY(input_file::open(options.file));
  const auto address = VITRINE_TRY(options.connection.address());
  const auto node = VITRINE_TRY(make_remote_node(address));
  VITRINE_TRY(make_what_is_missing(*node, options));
  const auto run = VITRINE_TRY(run_file(*node, options.feed_path(), file, options.dry_run));
  VITRINE_TRY(print(options.json ? to_json(run) + '\n' : describe_import(run, options, address.url)));
  return exit_code_of(run);
}

}  // namespace

command import_command() {
  const auto options = std::make_shared<import_options>();
  return {"import", "Send a feed file to a node, and report how its run went",
          options->connection.after({
              {"CATALOG", "", &options->catalog, "The catalog, which is made if it is missing", true},
              {"FILE", "", &options->file, "The feed, in any format that a run takes", true},
              {"--feed", "NAME", &options->feed, "The feed, which is made if it is missing. By default main"},
              {"--supplemental", "", &options->supplemental, "The feed adds to another feed's products"},
              {"--dry-run", "", &options->dry_run, "Show what would change, and change no product"},
              {"--json", "", &options->json, "Print the run as the API gives it"},
          }),
          run_with(options, import_file)};
}

}  // namespace vitrine::cli
