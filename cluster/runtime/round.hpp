#pragma once

#include "cluster/routing/router.hpp"
#include "cluster/runtime/entity_host.hpp"

namespace vitrine::cluster {

/// A request on its way through a shard.
struct pending_request {
  /// The commands that have yet to run.
  pb::Request request;
  on_response done{};
  /// The replies so far.
  pb::Response response{};
  /// How often the first command has crashed its entity.
  unsigned crashes = 0;
  /// At this many, the command is set aside.
  unsigned crashes_allowed = 3;
  /// A crash interrupted it: the rest runs in a later round, after a back-off.
  bool interrupted = false;
};

/// Turns the requests that a shard takes together into one log entry. It does no I/O, and given the same
/// requests, rows, time and settings it makes the same entry. That is what replay relies on.
class round {
 public:
  struct setting {
    shard_id shard;
    std::uint32_t data_shards;
    instant now;
    std::shared_ptr<const control_state> control;
  };

  round(setting given, pb::ShardState state, const kind_registry& kinds, entity_host& entities,
        std::vector<pending_request> requests);

  /// The keys of the rows that `apply` needs.
  const std::vector<std::string>& wanted_rows() const { return wanted_rows_; }

  /// Runs the requests. `rows` holds the values of `wanted_rows`.
  void apply(std::vector<std::string> rows);

  /// After `apply`. With no writes there is nothing to commit.
  pb::Entry& entry() { return entry_; }
  const pb::ShardState& state() const { return state_; }
  std::uint32_t logged_commands() const { return logged_commands_; }
  std::vector<pending_request>& requests() { return requests_; }

 private:
  /// A command and its entity, which is null for an unknown kind.
  struct step {
    pb::Command& command;
    entity_host::member* entity;
    pending_request& of;
  };

  void run_request(pending_request& pending, std::span<entity_host::member* const> entities);
  /// False if the entity crashed and the command should be tried again.
  bool run_command(const step& next, pb::Reply& reply);
  /// The reason for a crash, if there was one.
  std::optional<std::string> call_entity(const step& next, pb::Reply& reply);
  void keep(const step& next, turn::effects& yielded);
  void set_aside(const step& next, pb::Reply& reply);

  std::vector<std::string> receipt_keys(const pb::Request& request) const;
  bool answer_from_receipt(const pb::Request& request, pb::Reply& reply);
  void write_receipt(const pb::Request& request, const pb::Reply& reply);
  void close_entry();

  pb::ShardState state_;
  std::uint32_t data_shards_;
  instant now_;
  std::shared_ptr<const control_state> control_;
  entity_host& entities_;
  std::vector<pending_request> requests_;

  /// One for each command, in order.
  std::vector<entity_host::member*> members_;
  std::vector<std::string> wanted_rows_;
  /// Where each wanted row's value goes.
  std::vector<std::string*> destinations_;
  std::map<std::string, std::string> receipts_;
  std::map<std::string, std::string> timers_;
  /// By owner and kind.
  std::map<std::string, pb::Changes> changes_;
  pb::Entry entry_;
  std::uint32_t logged_commands_ = 0;
  bool mail_received_ = false;
};

}  // namespace vitrine::cluster
