#include "node/node_routes.hpp"

#include <spdlog/spdlog.h>

#include "cluster/store/shard_rows.hpp"
#include "messages/node.pb.h"
#include "messages/version.hpp"

namespace vitrine::node {
namespace {

result<pb::NodeStatus> get_node(cluster::engine& engine, const gateway::call& /*call*/) {
  pb::NodeStatus shown;
  shown.set_name(engine.services().settings.node);
  shown.set_region(engine.services().settings.region);
  shown.set_version(program_version);
  shown.set_storage_format(engine.folder().manifest().format());
  shown.set_shards(engine.folder().manifest().shards());
  shown.set_outside_effects(engine.outside_effects());
  return shown;
}

result<pb::NodeStatus> patch_node(cluster::engine& engine, const gateway::call& call) {
  const auto wanted = VITRINE_TRY(gateway::read_body<pb::NodeStatus>(call));
  if (!wanted.has_outside_effects())
    return fail(errc::invalid, "Only outside_effects can be changed",
                "Send {\"outside_effects\": true} or false");
  VITRINE_TRY(engine.set_outside_effects(wanted.outside_effects()));
  spdlog::warn("Outside effects are now {}", wanted.outside_effects() ? "on" : "off");
  return get_node(engine, call);
}

/// The cursor is a shard and a key within it.
result<pb::SetAsideList> list_set_aside(cluster::engine& engine, const gateway::call& call) {
  using cluster::shard_id;
  const auto page = VITRINE_TRY(gateway::read_page(call));
  const auto& services = engine.services();
  auto from = page.cursor.substr(std::min(sizeof(shard_id), page.cursor.size()));
  pb::SetAsideList list;
  for (auto shard = cluster::from_ordered<shard_id>(page.cursor); shard <= services.router.data_shards();
       ++shard) {
    auto row = services.rows.scan(shard, cluster::shard_rows::key(cluster::shard_rows::set_aside),
                                  std::exchange(from, {}));
    for (; row.valid(); row.next()) {
      if (static_cast<std::size_t>(list.commands_size()) == page.size) {
        list.set_next_page_token(gateway::page_token(cluster::ordered(shard).append(row.key())));
        return list;
      }
      const auto record = VITRINE_TRY(from_bytes<pb::SetAside>(row.value()));
      auto& item = *list.add_commands();
      item.set_time(record.time());
      item.set_shard(shard);
      item.set_request_id(record.request_id());
      item.set_kind(record.command().kind());
      item.set_owner(record.command().owner());
      item.set_key(record.command().key());
      item.set_error(record.command().set_aside());
    }
    VITRINE_TRY(row.finish());
  }
  return list;
}

}  // namespace

std::vector<gateway::route> node_routes(cluster::engine& engine) {
  const auto on_engine = [&](auto work) {
    return gateway::blocking(engine.services().platform.queries, std::bind_front(work, std::ref(engine)));
  };
  const auto access = gateway::access::node_operator;
  const auto* node = pb::NodeStatus::descriptor();
  return {
      {.method = "GET",
       .pattern = "/v1/node",
       .access = access,
       .response = node,
       .summary = "Describe this node",
       .handle = on_engine(get_node)},
      {.method = "PATCH",
       .pattern = "/v1/node",
       .access = access,
       .body = gateway::body_kind::json,
       .request = node,
       .response = node,
       .summary = "Turn outside effects on or off",
       .handle = on_engine(patch_node)},
      {.method = "GET",
       .pattern = "/v1/node/set-aside",
       .access = access,
       .query = {"page_size", "page_token"},
       .response = pb::SetAsideList::descriptor(),
       .summary = "List the commands that kept crashing their entity",
       .handle = on_engine(list_set_aside)},
  };
}

}  // namespace vitrine::node
