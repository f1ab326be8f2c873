#pragma once

#include "cluster/platform/channel.hpp"
#include "cluster/routing/router.hpp"

namespace vitrine::cluster {

/// Sends a job's batches with several in flight, so that shards work in parallel and share syncs, and blocks
/// while too many bytes are unanswered. For one thread.
class bulk_sender {
 public:
  /// Runs on the sender's thread, within `send` or `finish`.
  using on_replies = std::function<status(pb::Response&)>;

  /// What a job should put in one request.
  static constexpr int batch_commands = 1024;
  static constexpr std::size_t batch_bytes = 1 << 20;

  bulk_sender(const router& router, waiter& waiter) : router_(router), answers_(waiter) {}
  /// Waits for what is in flight, so that nothing of a job outlives it.
  ~bulk_sender();

  /// Fails if an earlier request did.
  status send(shard_id shard, pb::Request request, on_replies take = {});

  /// Waits for every answer.
  status finish() { return wait_until(0); }

 private:
  struct answer {
    std::size_t bytes;
    on_replies take;
    result<pb::Response> response;
  };

  status wait_until(std::size_t bytes_in_flight);

  const router& router_;
  channel<answer> answers_;
  std::size_t in_flight_bytes_ = 0;
};

/// Gathers commands for one shard into requests of a good size.
class batcher {
 public:
  batcher(std::string request_id, std::function<status(pb::Request)> take)
      : request_id_(std::move(request_id)), take_(std::move(take)) {}

  status add(pb::Command command);

  /// Hands over the last request, unless it is empty.
  status flush();

 private:
  std::string request_id_;
  std::function<status(pb::Request)> take_;
  pb::Request request_;
  std::size_t bytes_ = 0;
};

}  // namespace vitrine::cluster
