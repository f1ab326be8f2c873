#pragma once

#include "cluster/runtime/services.hpp"
#include "cluster/runtime/strand.hpp"

namespace vitrine::cluster {

/// The actor that delivers what shards have committed to send: the messages in their outboxes, and their
/// timers as they fall due. Both stay in the store until the delivery is committed, so a crash only repeats
/// one, and the receiving shard drops a repeated message. Any thread may call it.
class courier {
 public:
  courier(const services& services, const kind_registry& kinds, actor_runtime& actors);
  ~courier();

  /// Picks up what `shard` had waiting when the node started.
  status resume(shard_id shard);

  void mail_waiting(shard_id from, shard_id to);

  void timer_set(shard_id shard, instant due);

 private:
  /// A source of commands with one batch in flight at a time, which keeps them in order.
  struct route {
    bool busy = false;
    /// More arrived while it was busy.
    bool again = false;
    unsigned failures = 0;
    /// For timers: the earliest alarm that is set.
    std::optional<instant> alarm;
  };
  /// The receiver is the sender itself for timers.
  struct route_id {
    shard_id from;
    shard_id to;
    bool timers;
    auto operator<=>(const route_id&) const = default;
  };
  struct batch {
    pb::Request request;
    std::optional<instant> next_due;
  };

  void pump(route_id id);
  result<batch> read_batch(route_id id) const;
  void deliver(route_id id, pb::Request request);
  void end_batch(route_id id, const status& outcome);
  void set_alarm(route_id id, instant due);

  const services& services_;
  const kind_registry& kinds_;
  std::map<route_id, route> routes_;
  strand strand_;
};

}  // namespace vitrine::cluster
