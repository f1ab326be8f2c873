#include <fmt/format.h>

#include "cluster/platform/disk.hpp"
#include "messages/json.hpp"
#include "node/cli/feed_run.hpp"
#include "node/cli/process.hpp"
#include "node/cli/run_summary.hpp"
#include "node/cli/setting_flags.hpp"
#include "node/cli/terminal.hpp"

namespace vitrine::cli {
namespace {

constexpr const char* checked_catalog = "/v1/catalogs/check";
constexpr const char* checked_feed = "/v1/catalogs/check/feeds/file";

struct check_options {
  std::string file{};
  std::string feed_settings{};
  std::optional<std::string> currency{};
  std::optional<std::string> encoding{};
  std::vector<std::string> columns{};
  bool json = false;
  setting_flags settings{};
};

result<pb::FeedSettings> feed_settings_of(const check_options& options) {
  pb::FeedSettings feed;
  if (const auto& given = options.feed_settings; !given.empty())
    VITRINE_TRY(from_json(given.starts_with('{') ? given : VITRINE_TRY(read_small_file(given)), feed));
  feed.set_currency(options.currency.value_or(feed.currency()));
  feed.set_encoding(options.encoding.value_or(feed.encoding()));
  for (const auto& [from, to] : VITRINE_TRY(read_assignments("--column", options.columns)))
    (*feed.mutable_columns())[from] = to;
  return feed;
}

/// A catalog takes no supplemental file until a primary feed has run.
status run_stand_in_primary(node_client& node) {
  const auto path = fmt::format("{}/feeds/stand-in", checked_catalog);
  std::string_view unread = "id,title\nvitrine-check-stand-in,Stand-in\n";
  const auto read = [&](std::span<char> buffer) {
    const auto count = unread.copy(buffer.data(), buffer.size());
    unread.remove_prefix(count);
    return count;
  };
  VITRINE_TRY(node.call("PUT", path, "{}"));
  VITRINE_TRY(node.upload(path + "/runs?wait=true", {unread.size(), read}));
  return {};
}

result<pb::Run> run_privately(config::settings settings, const pb::FeedSettings& feed, input_file& file) {
  const auto node = VITRINE_TRY(make_private_node(std::move(settings)));
  VITRINE_TRY(node->call("PUT", checked_catalog, "{}"));
  VITRINE_TRY(node->call("PUT", checked_feed, to_json(feed)));
  if (feed.kind() == pb::FeedSettings::supplemental)
    VITRINE_TRY(run_stand_in_primary(*node));
  return run_file(*node, checked_feed, file, /*dry_run=*/true);
}

std::string describe_check(const pb::Run& run, const std::string& file, bool is_primary) {
  if (run.state() == pb::Run::failed)
    return fmt::format("{} would fail.\n{}", printable(file), describe_error(run));
  return fmt::format("{}{} would load.\n", printable(file), describe_format(run)) +
         describe_counts({{"rows", run.rows()},
                          {"accepted", run.rows() - run.rejected()},
                          {"rejected", run.rejected()},
                          {"excluded by a rule", run.excluded(), false},
                          {"eligible", run.eligible(), is_primary}}) +
         describe_findings(run);
}

result<exit_code> check_file(const check_options& options) {
  const auto feed = VITRINE_TRY(feed_settings_of(options));
  auto settings = VITRINE_TRY(options.settings.load({}));
  auto file = VITRINE_TRY(input_file::open(options.file));
  // Ctrl-C takes effect once the temporary folder is gone.
  hold_stop_signals();
  auto outcome = run_privately(std::move(settings), feed, file);
  release_stop_signals();
  // A full disk says nothing about the file, and the user has named no data folder.
  if ((outcome ? outcome->error() : outcome.error().detail()) == cluster::disk_full_error().detail())
    return fail(errc::disk_full, "The disk of the temporary folder is full",
                "Name a folder on another in TMPDIR");
  const auto run = VITRINE_TRY(std::move(outcome));
  VITRINE_TRY(print(options.json
                        ? to_json(run) + '\n'
                        : describe_check(run, options.file, feed.kind() == pb::FeedSettings::primary)));
  return exit_code_of(run);
}

}  // namespace

command check_command() {
  const auto options = std::make_shared<check_options>();
  return {"check", "Report what a run would find in a feed file, with no node and no key",
          options->settings.after({
              {"FILE", "", &options->file, "The feed, in any format that a run takes", true},
              {"--settings", "FILE_OR_JSON", &options->feed_settings,
               "The feed's settings, as the API takes them"},
              {"--currency", "CODE", &options->currency, "For prices that name none"},
              {"--encoding", "NAME", &options->encoding, "The file's encoding. By default UTF-8"},
              {"--column", "FROM=TO", &options->columns, "Read the column FROM as the field TO"},
              {"--json", "", &options->json, "Print the run as the API gives it"},
          }),
          run_with(options, check_file)};
}

}  // namespace vitrine::cli
