#include <fmt/format.h>

#include "actors/catalog/api/routes.hpp"
#include "actors/catalog/values/fields.hpp"
#include "actors/catalog/values/money.hpp"
#include "actors/gateway/commands.hpp"

namespace vitrine::catalog {
namespace {

using cluster::services;
using gateway::call;

constexpr int max_blocked = 100'000;
constexpr int max_revision_attempts = 16;

status check_block_list(const pb::BlockList& blocked) {
  if (blocked.ids_size() + blocked.brands_size() + blocked.categories_size() > max_blocked)
    return fail(errc::too_large, fmt::format("The block list has over {} entries", max_blocked),
                "Block by brand or category, or leave rows out with a feed's rules");
  for (const auto* list : {&blocked.ids(), &blocked.brands(), &blocked.categories()})
    for (const auto& entry : *list)
      if (entry.find_first_not_of(" \t\r\n") == std::string::npos)
        return fail(errc::invalid, "The block list has an empty entry", "Remove it");
  return {};
}

/// The command that puts what a client may set of `given`.
result<pb::CatalogCommand> put_command(pb::CatalogSettings given) {
  if (!given.currency().empty() && !is_currency(given.currency()))
    return fail(errc::invalid, fmt::format("The currency \"{}\" is not known", given.currency()),
                "Use an ISO 4217 code in upper case, such as EUR");
  for (const auto& field : given.required())
    if (field_number(field) == 0 || field == "attributes")
      return fail(errc::invalid, fmt::format("\"{}\" in required is not a product field", field),
                  "Use names such as title, link, price or image_link");
  VITRINE_TRY(check_block_list(given.blocked()));

  pb::CatalogCommand command;
  auto& settings = *command.mutable_put();
  settings.set_currency(given.currency());
  settings.mutable_required()->Swap(given.mutable_required());
  if (given.has_blocked())
    settings.mutable_blocked()->Swap(given.mutable_blocked());
  return command;
}

pb::CatalogSettings describe(const catalog_rules& rules) {
  auto shown = rules.state().settings();
  shown.set_name(rules.name());
  for (const auto& feed : rules.state().feeds())
    shown.add_feeds(feed.name());
  return shown;
}

result<pb::CatalogSettings> get_catalog(const services& services, const call& call) {
  const auto reader = VITRINE_TRY(open_catalog(services, call));
  const auto tally = VITRINE_TRY(reader.tally());
  auto shown = describe(reader.rules());
  shown.set_products(tally.products());
  shown.set_eligible(tally.eligible());
  for (auto& reason : tally.reasons())
    *shown.add_ineligible() = std::move(reason);
  return shown;
}

result<pb::CatalogSettings> put_catalog(const services& services, const call& call) {
  VITRINE_TRY(gateway::read_name(call, "catalog"));
  auto command = VITRINE_TRY(put_command(VITRINE_TRY(gateway::read_body<pb::CatalogSettings>(call))));
  VITRINE_TRY(change_catalog(services, call, std::move(command)));
  return get_catalog(services, call);
}

result<pb::CatalogSettings> patch_catalog(const services& services, const call& call) {
  VITRINE_TRY(revise_catalog(services, call, [&](const catalog_reader& reader) -> result<pb::CatalogCommand> {
    auto settings = reader.rules().state().settings();
    VITRINE_TRY(patch_from_json(call.json(), settings));
    settings.mutable_blocked();  // Absent now means cleared, not left out.
    return put_command(std::move(settings));
  }));
  return get_catalog(services, call);
}

status delete_catalog(const services& services, const call& call) {
  pb::CatalogCommand command;
  command.mutable_remove();
  return change_catalog(services, call, std::move(command));
}

result<pb::CatalogList> list_catalogs(const services& services, const call& call) {
  const auto page = VITRINE_TRY(gateway::read_page(call));
  pb::CatalogList list;
  services.control.get()->for_each<catalog_rules>(
      catalog_kind.states,
      [&](const std::string& name, const std::string& /*key*/, const catalog_rules& rules) {
        if (name <= page.cursor || !rules.belongs_to(call.tenant()))
          return;
        if (static_cast<std::size_t>(list.catalogs_size()) < page.size)
          *list.add_catalogs() = describe(rules);
        else
          list.set_next_page_token(gateway::page_token(list.catalogs().rbegin()->name()));
      });
  return list;
}

}  // namespace

result<catalog_reader> open_catalog(const services& services, const call& call) {
  return catalog_reader::open(services, call.tenant(), call.path_value("catalog"));
}

status change_catalog(const services& services, const call& call, pb::CatalogCommand command) {
  command.set_tenant(call.tenant());
  const auto name = VITRINE_TRY(gateway::read_name(call, "catalog"));
  VITRINE_TRY(
      services.router.ask_and_wait(gateway::request_for(call, catalog_kind.command(name, {}, command))));
  return {};
}

status revise_catalog(const services& services, const call& call,
                      const std::function<result<pb::CatalogCommand>(const catalog_reader&)>& plan) {
  for (int attempt = 1;; ++attempt) {
    const auto reader = VITRINE_TRY(open_catalog(services, call));
    auto command = VITRINE_TRY(plan(reader));
    command.set_if_revision(reader.rules().state().revision());
    auto changed = change_catalog(services, call, std::move(command));
    if (changed || changed.error().code != errc::overloaded || attempt == max_revision_attempts)
      return changed;
  }
}

std::vector<gateway::route> catalog_routes(const services& services) {
  using gateway::access;
  const std::string one = "/v1/catalogs/{catalog}";
  const auto* settings = pb::CatalogSettings::descriptor();
  const auto json = gateway::body_kind::json;
  return {
      {.method = "GET",
       .pattern = "/v1/catalogs",
       .access = access::tenant,
       .query = {"page_size", "page_token"},
       .response = pb::CatalogList::descriptor(),
       .summary = "List catalogs",
       .handle = query_handler(services, list_catalogs)},
      {.method = "GET",
       .pattern = one,
       .access = access::tenant,
       .response = settings,
       .summary = "Read a catalog's settings and counts",
       .handle = query_handler(services, get_catalog)},
      {.method = "PUT",
       .pattern = one,
       .access = access::tenant,
       .body = json,
       .request = settings,
       .response = settings,
       .summary = "Make a catalog, or replace its settings",
       .handle = query_handler(services, put_catalog)},
      {.method = "PATCH",
       .pattern = one,
       .access = access::tenant,
       .body = json,
       .request = settings,
       .response = settings,
       .summary = "Change some of a catalog's settings",
       .handle = query_handler(services, patch_catalog)},
      {.method = "DELETE",
       .pattern = one,
       .access = access::tenant,
       .summary = "Delete a catalog with its feeds and products",
       .handle = query_handler(services, delete_catalog)},
  };
}

}  // namespace vitrine::catalog
