#include "cluster/routing/bulk_sender.hpp"

namespace vitrine::cluster {
namespace {

constexpr std::size_t max_in_flight_bytes = 24 << 20;

/// What a command costs in memory besides its body. It also bounds how many small ones are in flight.
constexpr std::size_t command_overhead_bytes = 256;

}  // namespace

bulk_sender::~bulk_sender() {
  while (in_flight_bytes_ != 0)
    in_flight_bytes_ -= answers_.pop().bytes;
}

status bulk_sender::send(shard_id shard, pb::Request request, on_replies take) {
  VITRINE_TRY(wait_until(max_in_flight_bytes));
  std::size_t bytes = 64 * command_overhead_bytes;
  for (const auto& command : request.commands())
    bytes += command.body().size() + command_overhead_bytes;
  in_flight_bytes_ += bytes;
  request.set_bulk(true);
  router_.send(shard, std::move(request),
               [answers = answers_, bytes, take = std::move(take)](result<pb::Response> response) mutable {
                 answers.push({bytes, std::move(take), std::move(response)});
               });
  return {};
}

status bulk_sender::wait_until(std::size_t bytes_in_flight) {
  while (in_flight_bytes_ > bytes_in_flight) {
    auto next = answers_.pop();
    in_flight_bytes_ -= next.bytes;
    auto response = VITRINE_TRY(std::move(next.response));
    if (next.take)
      VITRINE_TRY(next.take(response));
  }
  return {};
}

status batcher::add(pb::Command command) {
  bytes_ += command.body().size();
  *request_.add_commands() = std::move(command);
  const bool full =
      request_.commands_size() >= bulk_sender::batch_commands || bytes_ >= bulk_sender::batch_bytes;
  return full ? flush() : status{};
}

status batcher::flush() {
  if (request_.commands().empty())
    return {};
  bytes_ = 0;
  request_.set_id(request_id_);
  return take_(std::exchange(request_, {}));
}

}  // namespace vitrine::cluster
