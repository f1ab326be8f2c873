#pragma once

#include <functional>

#include "cluster/platform/platform.hpp"
#include "cluster/store/keys.hpp"
#include "messages/cluster.pb.h"
#include "messages/wire.hpp"

namespace vitrine::cluster {

/// Called once, on any thread, and must not block. A response means that its writes are durable and readable.
using on_response = std::function<void(result<pb::Response>)>;

/// Carries a request to its shard's primary, wherever that is.
class transport {
 public:
  virtual ~transport() = default;

  virtual void deliver(shard_id shard, pb::Request request, on_response done) = 0;
};

/// Part of the storage format. Entities of any kind with one owner and key share a shard.
shard_id shard_of(std::string_view owner, std::string_view key, std::uint32_t data_shards);

inline shard_id shard_of(const pb::Command& command, std::uint32_t data_shards) {
  return command.has_shard() ? command.shard() : shard_of(command.owner(), command.key(), data_shards);
}

/// Finds an entity's shard and sends it commands. Any thread may call it.
class router {
 public:
  router(std::uint32_t data_shards, transport& transport, waiter& waiter)
      : data_shards_(data_shards), transport_(transport), waiter_(waiter) {}

  /// Data shards are numbered from 1 to this.
  std::uint32_t data_shards() const { return data_shards_; }

  shard_id shard_of(std::string_view owner, std::string_view key) const {
    return cluster::shard_of(owner, key, data_shards_);
  }

  /// Sends a batch whose commands all belong to `shard`.
  void send(shard_id shard, pb::Request request, on_response done) const {
    transport_.deliver(shard, std::move(request), std::move(done));
  }

  /// Sends a request of one command, and passes on the entity's reply or refusal.
  void ask(pb::Request request, std::function<void(result<std::string>)> done) const;

  /// Like `ask`, for a thread that may block.
  result<std::string> ask_and_wait(pb::Request request) const;

 private:
  std::uint32_t data_shards_;
  transport& transport_;
  waiter& waiter_;
};

/// A request of one command, caused by `request_id`.
pb::Request make_request(std::string request_id, pb::Command command);

/// The body of `reply`, or its refusal.
result<std::string> reply_body(pb::Reply& reply);

}  // namespace vitrine::cluster
