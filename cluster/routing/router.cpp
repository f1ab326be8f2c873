#include "cluster/routing/router.hpp"

#include <xxhash.h>

#include "cluster/platform/channel.hpp"

namespace vitrine::cluster {

shard_id shard_of(std::string_view owner, std::string_view key, std::uint32_t data_shards) {
  const auto hash = XXH3_64bits_withSeed(key.data(), key.size(), XXH3_64bits(owner.data(), owner.size()));
  return 1 + static_cast<shard_id>(hash % data_shards);
}

void router::ask(pb::Request request, std::function<void(result<std::string>)> done) const {
  const auto shard = cluster::shard_of(request.commands(0), data_shards_);
  send(shard, std::move(request), [done = std::move(done)](result<pb::Response> response) {
    done(response ? reply_body(*response->mutable_replies(0)) : fail(std::move(response.error())));
  });
}

result<std::string> router::ask_and_wait(pb::Request request) const {
  const channel<result<std::string>> answer(waiter_);
  ask(std::move(request), answer.sender());
  return answer.pop();
}

pb::Request make_request(std::string request_id, pb::Command command) {
  pb::Request request;
  request.set_id(std::move(request_id));
  *request.add_commands() = std::move(command);
  return request;
}

result<std::string> reply_body(pb::Reply& reply) {
  if (reply.has_refusal())
    return fail(from_message(reply.refusal()));
  return std::move(*reply.mutable_body());
}

}  // namespace vitrine::cluster
