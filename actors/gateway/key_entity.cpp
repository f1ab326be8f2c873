#include "actors/gateway/key_entity.hpp"

#include <fmt/format.h>

namespace vitrine::gateway {
namespace {

status check_room_for_key(const cluster::control_state& control, const std::string& tenant) {
  std::size_t count = 0;
  control.for_each<pb::Key>(key_kind.states, [&](const auto&, const auto&, const pb::Key& key) {
    count += key.tenant() == tenant ? 1 : 0;
  });
  if (count >= max_keys_per_tenant)
    return fail(errc::conflict,
                fmt::format("The tenant has {} keys, which is the limit", max_keys_per_tenant),
                "Delete those that are no longer used");
  return {};
}

result<pb::Key> apply_key_command(pb::Key& state, pb::KeyCommand& command, cluster::turn& turn) {
  const bool exists = !state.id().empty();
  if (command.has_create()) {
    if (exists)
      return fail(errc::conflict, "A key with this id exists", "Retry the call");
    VITRINE_TRY(check_room_for_key(turn.control(), command.create().tenant()));
    state = std::move(*command.mutable_create());
    state.set_id(turn.key());
    state.set_created(to_micros(turn.now()));
    return state;
  }
  VITRINE_TRY(check_visible(exists ? &state : nullptr, command.within_tenant()));
  if (command.revoke())
    return std::exchange(state, {});
  if (command.update().has_description())
    state.set_description(command.update().description());
  return state;
}

}  // namespace

cluster::kind_definition key_definition() {
  return cluster::define(key_kind, apply_key_command);
}

status check_visible(const pb::Key* key, std::string_view within_tenant) {
  if (key == nullptr || (!within_tenant.empty() && key->tenant() != within_tenant))
    return fail(errc::not_found, "There is no key with this id", "GET /v1/keys lists the keys");
  return {};
}

}  // namespace vitrine::gateway
