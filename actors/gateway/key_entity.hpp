#pragma once

#include <string_view>

#include "cluster/runtime/entity.hpp"
#include "messages/gateway.pb.h"

namespace vitrine::gateway {

/// Keys are found by id before their tenant is known, so they share one owner, which no name can spell.
constexpr std::string_view key_owner = "/keys";

constexpr std::size_t max_keys_per_tenant = 10'000;

constexpr cluster::kind<pb::Key, pb::KeyCommand, pb::Key> key_kind{"key", cluster::table{'K'}, true};

/// For the node's `kind_registry`.
cluster::kind_definition key_definition();

/// Fails alike for a key that does not exist (null) and for one outside `within_tenant`, unless that is
/// empty.
status check_visible(const pb::Key* key, std::string_view within_tenant);

}  // namespace vitrine::gateway
