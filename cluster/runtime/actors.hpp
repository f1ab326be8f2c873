#pragma once

#include <memory>
#include <optional>

#include "cluster/platform/platform.hpp"
#include "cluster/runtime/entity.hpp"

// The only door to CAF: no other file includes its headers.

namespace caf {
class actor_control_block;
}

namespace vitrine::cluster {

/// What became of one command.
struct entity_outcome {
  /// An error is the entity's refusal.
  status applied{};
  /// Set if the actor died instead, with the reason.
  std::optional<std::string> crash{};
};

/// The supervisor's handle on an entity's actor. Dropping it stops the actor.
class entity_actor {
 public:
  entity_actor() = default;

  explicit operator bool() const { return actor_ != nullptr; }

  /// Sends the actor one command and runs it on this thread until it has answered. A hop to another thread
  /// for each entity would cost more than the command; shards are the unit of parallelism. After a crash the
  /// handle is empty.
  entity_outcome call(std::string_view stored, turn& turn);

 private:
  friend class actor_runtime;
  struct release {
    void operator()(caf::actor_control_block* actor) const;
  };

  std::unique_ptr<caf::actor_control_block, release> actor_;
};

/// A CAF actor system that is scheduled on an injected executor. Destroy it after every actor it has spawned.
class actor_runtime {
 public:
  actor_runtime(executor& threads, waiter& waiter);
  ~actor_runtime();

  /// An actor that runs the tasks posted to it one at a time, in order.
  std::unique_ptr<executor> spawn_mailbox();

  entity_actor spawn(std::unique_ptr<entity> state);

 private:
  struct system;
  std::unique_ptr<system> system_;
};

}  // namespace vitrine::cluster
