#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "actors/catalog/merge/inputs.hpp"
#include "actors/catalog/values/fields.hpp"
#include "actors/feeds/api/routes.hpp"
#include "actors/feeds/runs/run.hpp"
#include "actors/gateway/commands.hpp"

namespace vitrine::feeds {
namespace {

using product_edit = pb::ProductCommand::Edit;

result<pb::Product> read_product(const gateway::call& call) {
  const auto& id = call.path_value("id");
  auto product = VITRINE_TRY(gateway::read_body<pb::Product>(call));
  if (!product.id().empty() && product.id() != id)
    return fail(errc::invalid, "The id in the body is not the one in the path",
                "Leave it out, or make them the same");
  product.set_id(id);
  return product;
}

result<std::vector<std::string>> populated_paths(const pb::Product& product) {
  const auto bytes = to_bytes(product);
  std::vector<std::string> paths;
  for (const auto& value : VITRINE_TRY(catalog::split_product(bytes)))
    if (value.number != pb::Product::kIdFieldNumber)
      paths.push_back(value.path());
  return paths;
}

status check_may_write(const called_feed& feed, const std::vector<std::string>& paths) {
  for (const auto& path : paths)
    if (!feed.rules->may_write(path, feed.restricted))
      return fail(errc::forbidden,
                  fmt::format("{} may not write {}", feed.restricted ? "This key" : "This feed", path),
                  "Leave it out, or have it listed in the feed's fields");
  return {};
}

/// Checks `product`, and makes it the edit's.
status fill_edit(const called_feed& feed, pb::Product product, product_edit& edit) {
  for (auto& issue :
       VITRINE_TRY(normalise_product(product, settings_for(feed.reader, *feed.rules, feed.restricted))))
    *edit.add_issues() = std::move(issue);
  edit.set_product(to_bytes(product));
  if (edit.product().size() > catalog::max_input_bytes)
    return fail(errc::too_large, "A product may take 1 MiB at most", "Shorten its description or attributes");
  return {};
}

result<pb::ProductCommand> plan_put(const called_feed& feed, const gateway::call& call) {
  auto product = VITRINE_TRY(read_product(call));
  VITRINE_TRY(check_may_write(feed, VITRINE_TRY(populated_paths(product))));
  pb::ProductCommand command;
  VITRINE_TRY(fill_edit(feed, std::move(product), *command.mutable_put()));
  return command;
}

result<std::vector<std::string>> masked_paths(std::string_view mask) {
  std::vector<std::string> paths;
  for (const auto piece :
       absl::StrSplit(absl::string_view(mask.data(), mask.size()), ',', absl::SkipWhitespace())) {
    std::string path(absl::StripAsciiWhitespace(piece));
    if (!catalog::is_field_path(path) || path == "id")
      return fail(errc::invalid,
                  fmt::format("\"{}\" in update_mask is not a field that can be patched", path),
                  "Name whole fields, such as price, or attributes, such as attributes.glaze");
    paths.push_back(std::move(path));
  }
  return paths;
}

result<pb::ProductCommand> plan_patch(const called_feed& feed, const gateway::call& call) {
  auto product = VITRINE_TRY(read_product(call));
  auto paths = VITRINE_TRY(masked_paths(call.query_value("update_mask").value_or("")));
  if (paths.empty())
    paths = VITRINE_TRY(populated_paths(product));
  if (paths.empty())
    return fail(errc::invalid, "The patch changes nothing",
                "Give values, or name the fields to clear in update_mask");
  VITRINE_TRY(check_may_write(feed, paths));

  // What the mask leaves out is ignored, valid or not.
  catalog::path_set wanted(paths);
  wanted.add("id");
  VITRINE_TRY(from_bytes(VITRINE_TRY(catalog::patch_product({}, to_bytes(product), wanted)), product));
  pb::ProductCommand command;
  VITRINE_TRY(fill_edit(feed, std::move(product), *command.mutable_patch()));
  command.mutable_patch()->mutable_paths()->Assign(paths.begin(), paths.end());
  return command;
}

result<pb::ProductCommand> plan_delete(const called_feed& /*feed*/, const gateway::call& /*call*/) {
  pb::ProductCommand command;
  command.mutable_remove();
  return command;
}

result<pb::InputView> own_input(const called_feed& feed, const std::string& id,
                                const pb::ProductState& state) {
  const auto* input = catalog::find_input(state, feed.rules->id());
  if (input == nullptr || input->product().empty())
    return fail(catalog::no_such_input(feed.rules->name(), id));
  return catalog::view_input(*feed.rules, *input);
}

/// A feed's own key may not read the catalog, so it is shown its own input, as is a feed whose input is
/// unmatched.
result<gateway::response> show_edit(const called_feed& feed, const gateway::call& call,
                                    const std::string& body) {
  const auto& id = call.path_value("id");
  const auto reply = VITRINE_TRY(from_bytes<pb::ProductReply>(body));
  if (call.method == "DELETE")
    return gateway::json_response(pb::Nothing{});
  if (feed.restricted || reply.primary_feed_id() == 0)
    return gateway::json_response(VITRINE_TRY(own_input(feed, id, reply.state())));
  return gateway::json_response(VITRINE_TRY(feed.reader.view(id, reply.state())));
}

using edit_planner = result<pb::ProductCommand> (*)(const called_feed&, const gateway::call&);

status send_edit(const cluster::services& services, edit_planner plan, const gateway::responder& reply) {
  const auto& call = reply.request();
  const auto feed = VITRINE_TRY(called_feed::open(services, call));
  VITRINE_TRY(catalog::check_product_id(call.path_value("id")));
  auto command = VITRINE_TRY(plan(feed, call));
  command.set_feed_id(feed.rules->id());
  services.router.ask(
      gateway::request_for(call,
                           catalog::product_kind.command(feed.reader.name(), call.path_value("id"), command)),
      [feed, reply](result<std::string> body) {
        // Judging a product can take a read.
        feed.reader.services().platform.storage.post([feed, reply, body = std::move(body)] {
          reply.send(body.and_then(std::bind_front(show_edit, feed, std::cref(reply.request()))));
        });
      });
  return {};
}

result<pb::InputView> get_input(const cluster::services& services, const gateway::call& call) {
  const auto feed = VITRINE_TRY(called_feed::open(services, call));
  return own_input(feed, call.path_value("id"), VITRINE_TRY(feed.reader.state(call.path_value("id"))));
}

}  // namespace

std::vector<gateway::route> edit_routes(const cluster::services& services) {
  const auto edit = [&services](edit_planner plan) {
    return [&services, plan](const gateway::call& /*call*/, const gateway::responder& reply) {
      if (const auto sent = send_edit(services, plan, reply); !sent)
        reply.send(sent.error());
    };
  };
  const auto pattern = feed_pattern + "/products/{id}";
  const auto access = gateway::access::tenant_or_feed;
  const auto json = gateway::body_kind::json;
  const auto* product = pb::Product::descriptor();
  const auto* view = pb::ProductView::descriptor();
  return {
      {.method = "GET",
       .pattern = pattern,
       .access = access,
       .response = pb::InputView::descriptor(),
       .summary = "Read a feed's input to a product",
       .handle = catalog::query_handler(services, get_input)},
      {.method = "PUT",
       .pattern = pattern,
       .access = access,
       .body = json,
       .request = product,
       .response = view,
       .summary = "Replace a feed's input to a product",
       .handle = edit(plan_put)},
      {.method = "PATCH",
       .pattern = pattern,
       .access = access,
       .query = {"update_mask"},
       .body = json,
       .request = product,
       .response = view,
       .summary = "Change some fields of a feed's input",
       .handle = edit(plan_patch)},
      {.method = "DELETE",
       .pattern = pattern,
       .access = access,
       .summary = "Withdraw a feed's input to a product",
       .handle = edit(plan_delete)},
  };
}

}  // namespace vitrine::feeds
