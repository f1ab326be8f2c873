#include "node/cli/feed_run.hpp"

#include <thread>

#include <fmt/format.h>

#include "messages/json.hpp"
#include "node/cli/process.hpp"
#include "node/cli/progress_bar.hpp"

namespace vitrine::cli {
namespace {

using namespace std::chrono_literals;

constexpr auto first_pause = 10ms;
constexpr auto longest_pause = 200ms;
/// A run outlives a restart of its node, so it is worth waiting for one.
constexpr auto longest_silence = 60s;

status check_not_stopped() {
  if (stop_signal_arrived())
    return fail(errc::conflict, "Interrupted");
  return {};
}

result<pb::Run> parse_run(const std::string& json) {
  pb::Run run;
  if (const auto parsed = from_json(json, run); !parsed)
    return fail(errc::invalid, "The node's answer is not a run: " + parsed.error().cause,
                "Use the same version of vitrine as the node");
  return run;
}

result<pb::Run> follow(node_client& node, const std::string& run_path, pb::Run run, progress_bar& bar) {
  auto last_heard = std::chrono::steady_clock::now();
  for (auto pause = first_pause; run.state() == pb::Run::running;
       pause = std::min(2 * pause, longest_pause)) {
    bar.show(run.progress().stage(), run.progress().percent());
    std::this_thread::sleep_for(pause);
    VITRINE_TRY(check_not_stopped());
    const auto answer = node.call("GET", run_path, {});
    const auto now = std::chrono::steady_clock::now();
    if (answer) {
      run = VITRINE_TRY(parse_run(*answer));
      last_heard = now;
    } else if (answer.error().code != errc::unavailable) {
      return fail(answer.error());
    } else if (now - last_heard > longest_silence) {
      return fail(errc::unavailable, answer.error().cause,
                  fmt::format("The node has the file, and GET {} will tell how its run ended", run_path));
    } else {
      run.mutable_progress()->set_stage("no answer");
    }
  }
  return run;
}

}  // namespace

result<pb::Run> run_file(node_client& node, const std::string& feed_path, input_file& file, bool dry_run) {
  progress_bar bar;
  const auto read = [&](std::span<char> buffer) -> result<std::size_t> {
    VITRINE_TRY(check_not_stopped());
    const auto count = VITRINE_TRY(file.read(buffer));
    const auto size = file.size().value_or(0);
    bar.show("sending", size != 0 ? std::optional(100 * file.bytes_read() / size) : std::nullopt);
    return count;
  };
  auto run = VITRINE_TRY(parse_run(
      VITRINE_TRY(node.upload(fmt::format("{}/runs?dry_run={}", feed_path, dry_run), {file.size(), read}))));
  const auto run_path = fmt::format("{}/runs/{}", feed_path, run.id());
  return follow(node, run_path, std::move(run), bar);
}

exit_code exit_code_of(const pb::Run& run) {
  switch (run.state()) {
    case pb::Run::succeeded:
      return exit_code::succeeded;
    case pb::Run::held:
    case pb::Run::superseded:
      return exit_code::run_held;
    default:
      return exit_code::run_failed;
  }
}

}  // namespace vitrine::cli
