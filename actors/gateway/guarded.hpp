#pragma once

#include <exception>
#include <string>

#include "actors/gateway/route.hpp"

namespace vitrine::gateway {

/// Calls a route's code, which returns a `result`. A library's exception fails that call and not the node.
template <class Work>
auto guarded(const Work& work) -> decltype(work()) {
  try {
    return work();
  } catch (const std::exception& thrown) {
    return fail(errc::internal, std::string("The call failed unexpectedly: ") + thrown.what());
  }
}

/// Calls a handler, and answers for it if it throws.
void run_guarded(const handler& handle, const responder& reply);

}  // namespace vitrine::gateway
