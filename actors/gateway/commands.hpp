#pragma once

#include "actors/gateway/call.hpp"
#include "cluster/routing/router.hpp"

namespace vitrine::gateway {

/// The request that carries out `command` for a call, under the call's request id and Idempotency-Key.
inline pb::Request request_for(const call& asked, pb::Command command) {
  auto request = cluster::make_request(asked.request_id, std::move(command));
  if (!asked.idempotency_key.empty()) {
    // Callers choose their keys alone, so each has its own.
    request.set_idempotency_key(asked.caller.id() + "/" + asked.idempotency_key);
    request.set_fingerprint(asked.fingerprint);
  }
  return request;
}

}  // namespace vitrine::gateway
