#pragma once

#include <gtest/gtest.h>

#include "cluster/replay/replay.hpp"
#include "tests/support/simulated_node.hpp"

namespace vitrine::test {

/// Runs a log through the real actors, on a virtual clock and with outside effects off. Derive from it to
/// name the kinds, `load` a log, then assert on `state`, `reply`, `rows` and what is `pending_`. Nothing else
/// happens until `deliver` or `advance`. docs/replay.md has an example.
class replay_fixture : public testing::Test, public simulated_node {
 protected:
  using simulated_node::simulated_node;

  /// Replays JSON Lines. Call it, or `load_file`, once and first. The clock is left at the log's last time.
  cluster::replay_report load(std::string_view json_lines, std::optional<std::uint64_t> until = {});

  /// Replays an exported log or a file of JSON Lines. The test fails if an entry's writes now differ.
  cluster::replay_report load_file(const std::filesystem::path& log, std::optional<std::uint64_t> until = {});

  /// The reply to the log's `number`th command, counting from 1, or its refusal.
  template <class State, class Command, class Reply>
  result<Reply> reply(const cluster::kind<State, Command, Reply>& /*kind*/, std::size_t number) {
    auto recorded = replies_.at(number - 1);
    return from_bytes<Reply>(VITRINE_TRY(cluster::reply_body(recorded)));
  }

  /// Delivers mail and due timers, and runs jobs that call no other host, until nothing is left to do.
  void deliver() { start(); }

  /// Lets `time` pass, delivering each thing at its moment.
  void advance(duration time);

 private:
  std::vector<pb::Reply> replies_;
};

/// Matches a pending command by its entity's key and by its body, written as JSON.
template <class State, class Command, class Reply>
testing::Matcher<const pb::Command&> is_command(const cluster::kind<State, Command, Reply>& kind,
                                                const std::string& key, std::string_view json) {
  const auto body = [](const pb::Command& command) {
    return to_json(must(from_bytes<Command>(command.body())));
  };
  return testing::AllOf(testing::Property("kind", &pb::Command::kind, std::string(kind.name)),
                        testing::Property("key", &pb::Command::key, key),
                        testing::ResultOf("body", body, to_json(parsed<Command>(json))));
}

}  // namespace vitrine::test
