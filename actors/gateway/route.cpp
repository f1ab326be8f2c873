#include "actors/gateway/route.hpp"

#include "actors/gateway/guarded.hpp"
#include "cluster/platform/platform.hpp"

namespace vitrine::gateway {

void run_guarded(const handler& handle, const responder& reply) {
  const auto outcome = guarded([&] {
    handle(reply.request(), reply);
    return status();
  });
  if (!outcome)
    reply.send(outcome.error());
}

handler run_on(cluster::executor& workers, handler inner) {
  return [&workers, shared = std::make_shared<const handler>(std::move(inner))](const call&,
                                                                                const responder& reply) {
    workers.post([shared, reply] { run_guarded(*shared, reply); });
  };
}

}  // namespace vitrine::gateway
