#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "cluster/runtime/turn.hpp"

// An entity is an actor addressed by (kind, owner, key): started by its first command, stopped when idle, and
// reloaded from the store. A kind supplies only its messages and a pure `apply`.

namespace vitrine::cluster {

/// One entity's state in memory.
class entity {
 public:
  virtual ~entity() = default;

  /// Applies the turn's command to the state that `stored` holds. A refusal changes nothing.
  virtual status apply(std::string_view stored, turn& turn) = 0;
};

/// The types of a kind's state, commands and replies, and where it lives. Features declare one as a constant.
template <class State, class Command, class Reply>
struct kind {
  std::string_view name;
  /// Holds the entities' states.
  table states;
  /// On the control shard, and so in every node's memory. See `control_state`.
  bool control = false;

  pb::Command command(std::string_view owner, std::string_view key, const Command& body) const {
    pb::Command made;
    made.set_kind(name.data(), name.size());
    made.set_owner(owner.data(), owner.size());
    made.set_key(key.data(), key.size());
    made.set_body(to_bytes(body));
    if (control)
      made.set_shard(control_shard);
    return made;
  }
};

/// A kind as the runtime knows it.
struct kind_definition {
  std::string name;
  table states{};
  bool control = false;
  const google::protobuf::Message* state_type = nullptr;
  const google::protobuf::Message* command_type = nullptr;
  std::function<std::unique_ptr<entity>()> make{};
  /// For a control kind: what `control_state::find` returns for a stored state.
  std::function<result<std::shared_ptr<const void>>(std::string_view owner, std::string_view stored)> view{};
  /// The key is a user's id, which `--anonymise` replaces.
  bool keyed_by_user = false;
  /// Index tables of this kind that never hold a user's id. `--anonymise` leaves out all others.
  std::vector<table> impersonal_tables{};
};

/// Reads no clock, random source, network or other entity: only its arguments. Returning an error refuses the
/// command and undoes whatever it did. An exception is a crash. An entity whose state is empty does not
/// exist.
template <class State, class Command, class Reply>
using apply_function = result<Reply> (*)(State& state, Command& command, turn& turn);

template <class State, class Command, class Reply>
class typed_entity final : public entity {
 public:
  explicit typed_entity(apply_function<State, Command, Reply> rule) : rule_(rule) {}

  status apply(std::string_view stored, turn& turn) override {
    Command command;
    VITRINE_TRY(from_bytes(turn.body(), command));
    if (!std::exchange(loaded_, false))
      VITRINE_TRY(from_bytes(stored, state_));
    const auto reply = VITRINE_TRY(rule_(state_, command, turn));
    loaded_ = true;
    turn.finish(to_bytes(state_), to_bytes(reply));
    return {};
  }

 private:
  apply_function<State, Command, Reply> rule_;
  State state_;
  /// False after a refusal, which may have left `state_` half changed.
  bool loaded_ = false;
};

/// For a control kind, `View` is what readers see: the state itself, or a type built from it as
/// `View(owner, state)`.
template <class View = void, class State, class Command, class Reply>
kind_definition define(const kind<State, Command, Reply>& of, apply_function<State, Command, Reply> rule) {
  kind_definition made{std::string(of.name), of.states, of.control, &State::default_instance(),
                       &Command::default_instance()};
  made.make = [rule] { return std::make_unique<typed_entity<State, Command, Reply>>(rule); };
  made.view = []([[maybe_unused]] std::string_view owner,
                 std::string_view stored) -> result<std::shared_ptr<const void>> {
    auto state = VITRINE_TRY(from_bytes<State>(stored));
    if constexpr (std::is_void_v<View>)
      return std::make_shared<const State>(std::move(state));
    else
      return std::make_shared<const View>(owner, std::move(state));
  };
  return made;
}

/// Every kind that a node runs.
class kind_registry {
 public:
  /// Throws if a name or table is used twice, which is a fault in the wiring.
  explicit kind_registry(std::vector<kind_definition> kinds);

  const kind_definition* find(std::string_view name) const;
  const kind_definition* find(table states) const;
  const std::vector<kind_definition>& all() const { return kinds_; }

 private:
  std::vector<kind_definition> kinds_;
};

}  // namespace vitrine::cluster
