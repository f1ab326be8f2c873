#include <set>

#include "actors/catalog/api/product_filter.hpp"
#include "actors/catalog/api/routes.hpp"
#include "actors/catalog/merge/inputs.hpp"
#include "cluster/runtime/changes.hpp"

namespace vitrine::catalog {
namespace {

/// A page ends early, with a token, once it has looked at this many products or holds this many bytes.
constexpr std::size_t max_products_examined = 1'000'000;
constexpr std::size_t max_page_bytes = 16 * config::mib;

result<pb::ProductView> get_product(const cluster::services& services, const gateway::call& call) {
  const auto reader = VITRINE_TRY(open_catalog(services, call));
  const auto& id = call.path_value("id");
  auto shown = VITRINE_TRY(reader.view(id, VITRINE_TRY(reader.state(id))));
  if (!shown.has_product())
    return fail(no_such_product(reader.name(), id));
  return shown;
}

result<pb::InputList> get_inputs(const cluster::services& services, const gateway::call& call) {
  const auto reader = VITRINE_TRY(open_catalog(services, call));
  const auto state = VITRINE_TRY(reader.state(call.path_value("id")));
  const auto merged = VITRINE_TRY(merged_product::of(state, reader.rules()));
  if (merged.sources().empty())
    return fail(no_such_product(reader.name(), call.path_value("id")));
  pb::InputList list;
  for (const auto& source : merged.sources()) {
    auto& shown = *list.add_inputs() = VITRINE_TRY(view_input(*source.feed, *source.input));
    path_set won(merged.mask(source).paths());
    won.add("id");
    VITRINE_TRY(
        from_bytes(VITRINE_TRY(patch_product(source.input->product(), {}, won)), *shown.mutable_lost()));
  }
  return list;
}

result<pb::ProductList> list_products(const cluster::services& services, const gateway::call& call) {
  const auto reader = VITRINE_TRY(open_catalog(services, call));
  const auto page = VITRINE_TRY(gateway::read_page(call));
  const auto filter = VITRINE_TRY(product_filter::read(call, reader));
  pb::ProductList list;
  product_walk walk(reader, page.cursor);
  std::string passed;
  for (std::size_t examined = 0, bytes = 0; VITRINE_TRY(walk.next()); ++examined, passed = walk.id()) {
    const bool admitted = filter.admits(walk);
    const bool full = static_cast<std::size_t>(list.products_size()) == page.size || bytes > max_page_bytes;
    if ((admitted && full) || examined == max_products_examined) {
      list.set_next_page_token(gateway::page_token(passed));
      break;
    }
    if (admitted)
      bytes += (*list.add_products() = reader.view(walk.merged(), walk.found())).ByteSizeLong();
  }
  return list;
}

result<pb::ChangeCursor> starting_cursor(const cluster::services& services, const gateway::call& call,
                                         const std::string& token) {
  const auto from = call.query_value("from");
  if (from && (*from != "now" || !token.empty()))
    return fail(errc::invalid, "from can only be \"now\", and only without a page_token");
  if (from)
    return cluster::latest_changes(services);
  if (token.empty())
    return cluster::oldest_changes(services);
  // Bytes that do not parse give an empty cursor, which is refused as a foreign one is.
  return from_bytes<pb::ChangeCursor>(token).value_or(pb::ChangeCursor{});
}

result<pb::ChangeList> list_changes(const cluster::services& services, const gateway::call& call) {
  const auto name = VITRINE_TRY(open_catalog(services, call)).name();
  const auto page = VITRINE_TRY(gateway::read_page(call));
  auto cursor = VITRINE_TRY(starting_cursor(services, call, page.cursor));
  const auto ids = VITRINE_TRY(cluster::read_changes(services, name, product_kind.states, cursor, page.size));
  // Opened after the changes are read, so that its rules are at least as new as they are.
  const auto reader = VITRINE_TRY(open_catalog(services, call));
  pb::ChangeList list;
  for (std::set<std::string_view> seen; const auto& id : ids) {
    if (!seen.insert(id).second)
      continue;
    auto& change = *list.add_changes();
    change.set_id(id);
    auto shown = VITRINE_TRY(reader.view(id, VITRINE_TRY(reader.state(id))));
    change.set_removed(!shown.has_product());
    if (shown.has_product())
      *change.mutable_current() = std::move(shown);
  }
  list.set_caught_up(ids.size() < page.size);
  list.set_next_page_token(gateway::page_token(to_bytes(cursor)));
  return list;
}

}  // namespace

result<pb::InputView> view_input(const feed_rules& feed, const pb::FeedInput& input) {
  pb::InputView shown;
  shown.set_feed(feed.name());
  *shown.mutable_issues() = input.issues();
  VITRINE_TRY(from_bytes(input.product(), *shown.mutable_product()));
  return shown;
}

std::vector<gateway::route> product_routes(const cluster::services& services) {
  using gateway::access;
  const std::string catalog = "/v1/catalogs/{catalog}";
  auto listing = product_filter::parameters();
  listing.insert(listing.end(), {"page_size", "page_token"});
  // One row is read on a storage thread, so that it never waits behind long listings.
  const auto lookup = [&](auto work) {
    return gateway::blocking(services.platform.storage, std::bind_front(work, std::cref(services)));
  };
  return {
      {.method = "GET",
       .pattern = catalog + "/products",
       .access = access::tenant,
       .query = listing,
       .response = pb::ProductList::descriptor(),
       .summary = "List merged products by id",
       .handle = query_handler(services, list_products)},
      {.method = "GET",
       .pattern = catalog + "/products/{id}",
       .access = access::tenant,
       .response = pb::ProductView::descriptor(),
       .summary = "Read a merged product",
       .handle = lookup(get_product)},
      {.method = "GET",
       .pattern = catalog + "/products/{id}/inputs",
       .access = access::tenant,
       .response = pb::InputList::descriptor(),
       .summary = "Read what each feed says of a product, and which values lost",
       .handle = lookup(get_inputs)},
      {.method = "GET",
       .pattern = catalog + "/changes",
       .access = access::tenant,
       .query = {"from", "page_size", "page_token"},
       .response = pb::ChangeList::descriptor(),
       .summary = "Follow changes to products",
       .handle = query_handler(services, list_changes)},
  };
}

}  // namespace vitrine::catalog
