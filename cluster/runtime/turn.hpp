#pragma once

#include "cluster/runtime/control.hpp"
#include "messages/time.hpp"
#include "messages/wire.hpp"

namespace vitrine::cluster {

/// What `apply` may know, and what it yields besides its state and reply. All of it is committed together
/// with the state, or none of it.
class turn {
 public:
  /// Everything that `apply` asked for.
  struct effects {
    google::protobuf::RepeatedPtrField<pb::Write>& writes;
    std::vector<pb::Command> mail{};
    std::string state{};
    std::string reply{};
    /// Where the state holds bytes of the command's body.
    std::size_t payload_in_state = 0;
    std::size_t payload_in_body = 0;
    std::size_t payload_size = 0;
    bool published = false;
  };

  turn(const pb::Command& command, table states, instant now, const control_state& control, effects& yielded)
      : command_(command), states_(states), now_(now), control_(control), yielded_(yielded) {}

  const std::string& owner() const { return command_.owner(); }
  const std::string& key() const { return command_.key(); }

  /// The logged time of this commit. It never goes back on a shard.
  instant now() const { return now_; }

  /// Settings and keys at the logged version. On the control shard, as they were before this commit.
  const control_state& control() const { return control_; }

  /// Writes an index row of this entity's owner, on this entity's shard.
  void put(table of, std::string_view key, std::string value);
  void erase(table of, std::string_view key);
  /// Erases the rows whose keys begin with `prefix`.
  void erase_all(table of, std::string_view prefix);

  /// Sends a command to another entity, exactly once and in order. Its reply is dropped.
  void send(pb::Command command) { yielded_.mail.push_back(std::move(command)); }

  /// Has `command` sent to this entity once `due` has come. Each due time names one timer.
  void set_timer(instant due, const google::protobuf::MessageLite& command);
  /// A timer that is already on its way may still arrive.
  void cancel_timer(instant due);

  /// Has the job `name` of this entity run with `body`, and again after any restart or failure, until
  /// `end_job`. Starting it anew cancels the one that is running. See `job_definition`.
  void start_job(std::string_view name, const google::protobuf::MessageLite& body);
  void end_job(std::string_view name);

  /// Keeps a blob until this entity releases it under the same `reason`.
  void hold_blob(std::string_view id, std::string_view reason);
  void release_blob(std::string_view id, std::string_view reason);

  /// Lists this entity among the shard's changes, for followers and watchers.
  void publish() { yielded_.published = true; }

  /// Names bytes of the command that the new state holds as they are, so that the log keeps them once. The
  /// view must point into the state.
  void stores_payload(std::string_view bytes) { payload_ = bytes; }

  // For `entity::apply`.
  const std::string& body() const { return command_.body(); }
  void finish(std::string state, std::string reply);

 private:
  /// A key in one of the shard's own tables: `first`, then this entity's address.
  std::string own_key(table of, std::string_view first) const;
  pb::Command to_self(const google::protobuf::MessageLite& body) const;

  const pb::Command& command_;
  table states_;
  instant now_;
  const control_state& control_;
  effects& yielded_;
  std::string_view payload_;
};

/// Appends a write and returns it.
pb::Write& add_write(google::protobuf::RepeatedPtrField<pb::Write>& writes, pb::Write::Operation operation,
                     std::string key, std::string value = {});

}  // namespace vitrine::cluster
