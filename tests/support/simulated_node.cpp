#include "tests/support/simulated_node.hpp"

#include "cluster/replay/digest.hpp"
#include "cluster/store/shard_rows.hpp"

namespace vitrine::test {

namespace shard_rows = cluster::shard_rows;

simulated_node::simulated_node(std::vector<cluster::kind_definition> kinds,
                               std::vector<cluster::job_definition> jobs, std::uint64_t seed)
    : world(seed), job_definitions(std::move(jobs)), kinds_(std::move(kinds)) {
  settings.data = folder / "data";
  settings.storage.shards = 4;
  settings.storage.write_buffer_bytes = 4 * config::mib;
}

void simulated_node::open() {
  engine_ = must(cluster::engine::open(world.platform(), settings, kinds_, network));
}

void simulated_node::start() {
  if (!std::exchange(started_, true))
    must(engine().start(job_definitions));
  world.settle();
}

void simulated_node::kill() {
  engine_.reset();
  started_ = false;
}

cluster::engine& simulated_node::engine() {
  if (!engine_)
    open();
  return *engine_;
}

std::map<std::string, std::string> simulated_node::rows(std::string_view owner, cluster::table of) {
  std::map<std::string, std::string> found;
  for (cluster::shard_id shard = 0; shard <= services().router.data_shards(); ++shard)
    for (auto row = services().rows.scan(shard, cluster::row_key(owner, of)); row.valid(); row.next())
      found.emplace(row.key(), row.value());
  return found;
}

std::vector<pb::Command> simulated_node::commands_under(const std::string& prefix) {
  std::vector<pb::Command> found;
  for (cluster::shard_id shard = 0; shard <= services().router.data_shards(); ++shard)
    for (auto row = services().rows.scan(shard, prefix); row.valid(); row.next())
      found.push_back(must(from_bytes<pb::Command>(row.value())));
  return found;
}

std::vector<pb::Command> simulated_node::pending_mail() {
  return commands_under(shard_rows::key(shard_rows::outbox));
}

std::vector<pb::Command> simulated_node::pending_timers() {
  auto timers = commands_under(shard_rows::key(shard_rows::timers));
  std::ranges::sort(timers, {}, &pb::Command::due);
  return timers;
}

std::vector<pb::Command> simulated_node::pending_jobs(std::string_view name) {
  return commands_under(shard_rows::key(shard_rows::jobs, name) + '\0');
}

std::string simulated_node::digest() {
  return must(cluster::digest_folder(world.disk(), settings.data));
}

}  // namespace vitrine::test
