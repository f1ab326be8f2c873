#pragma once

#include "actors/gateway/route.hpp"
#include "cluster/runtime/engine.hpp"

namespace vitrine::node {

/// What the operator can see and set on this node.
std::vector<gateway::route> node_routes(cluster::engine& engine);

}  // namespace vitrine::node
