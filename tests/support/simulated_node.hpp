#pragma once

#include "cluster/runtime/engine.hpp"
#include "tests/support/files.hpp"
#include "tests/support/results.hpp"
#include "tests/support/simulation.hpp"

namespace vitrine::test {

/// A real engine on a `simulation`, in a temporary folder. What cannot be done throws, which fails the test.
class simulated_node {
 public:
  explicit simulated_node(std::vector<cluster::kind_definition> kinds,
                          std::vector<cluster::job_definition> jobs = {}, std::uint64_t seed = 0);

  simulation world;
  temp_folder folder;
  /// These three take effect at the next `open` or `start`. There are four data shards.
  config::settings settings;
  std::vector<cluster::job_definition> job_definitions;
  cluster::engine::network network;

  /// Opens the data folder. Mail, timers and jobs wait for `start`.
  void open();

  /// Opens and starts the engine as far as needed, then runs until nothing more is due.
  void start();

  /// Drops the engine without a flush, as a killed process does.
  void kill();

  /// Opens it if need be.
  cluster::engine& engine();
  const cluster::services& services() { return engine().services(); }
  const std::vector<cluster::kind_definition>& kind_definitions() const { return kinds_; }

  /// Sends a command, written as JSON, and waits for the reply.
  template <class State, class Command, class Reply>
  result<Reply> send(const cluster::kind<State, Command, Reply>& kind, std::string_view owner,
                     std::string_view key, std::string_view json) {
    auto request = cluster::make_request("test", kind.command(owner, key, parsed<Command>(json)));
    return from_bytes<Reply>(VITRINE_TRY(services().router.ask_and_wait(std::move(request))));
  }

  /// The committed state, which is empty if the entity does not exist. Name `shard` for an entity of which
  /// every shard has one.
  template <class State, class Command, class Reply>
  State state(const cluster::kind<State, Command, Reply>& kind, std::string_view owner,
              std::string_view key = {}, std::optional<cluster::shard_id> shard = {}) {
    const auto home = kind.control ? cluster::control_shard : services().router.shard_of(owner, key);
    const auto row =
        must(services().rows.get(shard.value_or(home), cluster::row_key(owner, kind.states, key)));
    return must(from_bytes<State>(row.value_or("")));
  }

  /// An owner's rows in one table, from all shards.
  std::map<std::string, std::string> rows(std::string_view owner, cluster::table of);

  /// What is committed but not yet done. Each names its entity, and has a body.
  std::vector<pb::Command> pending_mail();
  std::vector<pb::Command> pending_timers();
  std::vector<pb::Command> pending_jobs(std::string_view name);

  std::string digest();

 private:
  std::vector<pb::Command> commands_under(const std::string& prefix);

  std::vector<cluster::kind_definition> kinds_;
  std::unique_ptr<cluster::engine> engine_;
  bool started_ = false;
};

}  // namespace vitrine::test
