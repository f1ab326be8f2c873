#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include "node/cli/process.hpp"
#include "node/cli/setting_flags.hpp"
#include "node/cli/terminal.hpp"
#include "node/node.hpp"

namespace vitrine::cli {
namespace {

struct serve_options {
  std::optional<std::string> data{};
  std::optional<std::string> listen{};
  std::optional<std::string> node{};
  std::optional<std::string> region{};
  std::vector<std::string> allow_outbound{};
  setting_flags settings{};
};

result<config::settings> serve_settings(const serve_options& options) {
  config::assignments named;
  for (const auto& [key, value] : {std::pair{"data", options.data},
                                   {"http.listen", options.listen},
                                   {"node", options.node},
                                   {"region", options.region}})
    if (value)
      named.emplace_back(key, *value);
  for (const auto& network : options.allow_outbound)
    named.emplace_back("outbound.allow", network);
  auto settings = VITRINE_TRY(options.settings.load(named));
  if (settings.data.empty())
    return fail(errc::invalid, "The node has no data folder", "Name one with --data DIR");
  return settings;
}

result<exit_code> serve(const serve_options& options) {
  hold_stop_signals();
  const auto settings = VITRINE_TRY(serve_settings(options));
  set_log_level(settings.log_level);
  const auto secret = environment_value("VITRINE_API_KEY");
  const auto running = VITRINE_TRY(node::node::start(settings, secret));
  // A node serves whether or not anyone reads its output.
  std::ignore =
      print(fmt::format("Serving at {} with the admin key in {}\n", running->url(),
                        secret.empty() ? (settings.data / "admin.key").string() : "VITRINE_API_KEY"));
  await_stop_signal();
  spdlog::info("Stopping");
  VITRINE_TRY(running->stop());
  return exit_code::succeeded;
}

}  // namespace

command serve_command() {
  const auto options = std::make_shared<serve_options>();
  return {
      "serve", "Run a node until SIGTERM or SIGINT",
      options->settings.after({
          {"--data", "DIR", &options->data, "The data folder, which is made if it is missing"},
          {"--listen", "HOST:PORT", &options->listen, "By default 127.0.0.1:8080. Port 0 takes a free one"},
          {"--allow-outbound", "CIDR", &options->allow_outbound,
           "A loopback, private or link-local network that the node may call"},
          {"--node", "NAME", &options->node, "This node's name"},
          {"--region", "NAME", &options->region, "Its region's name"},
      }),
      run_with(options, serve)};
}

}  // namespace vitrine::cli
