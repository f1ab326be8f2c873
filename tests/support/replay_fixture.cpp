#include "tests/support/replay_fixture.hpp"

namespace vitrine::test {

cluster::replay_report replay_fixture::load(std::string_view json_lines, std::optional<std::uint64_t> until) {
  write_file(folder / "log.jsonl", json_lines);
  return load_file(folder / "log.jsonl", until);
}

cluster::replay_report replay_fixture::load_file(const std::filesystem::path& log,
                                                 std::optional<std::uint64_t> until) {
  const auto keep = [this](std::uint64_t /*position*/, const pb::Reply& reply) { replies_.push_back(reply); };
  auto report = must(cluster::replay_log(world.platform(), log, settings, kind_definitions(), {until, keep}));
  EXPECT_EQ(report.differing, 0) << report.text();
  if (report.end_time)
    world.jump(*report.end_time - world.now());
  return report;
}

void replay_fixture::advance(duration time) {
  deliver();
  world.advance(time);
}

}  // namespace vitrine::test
