#include <fmt/format.h>

#include "actors/catalog/kinds.hpp"
#include "cluster/store/shard_rows.hpp"

namespace vitrine::catalog {
namespace {

using cluster::turn;

constexpr std::size_t max_catalogs = 10'000;
constexpr int max_feeds = 1000;

/// A deleted catalog's changes, which name its products, must be gone before another tenant gets its name.
constexpr auto name_reserved_for = std::chrono::days(cluster::shard_rows::change_days + 2);

void request_sweep(turn& turn) {
  pb::SweeperCommand sweep;
  sweep.mutable_sweep();
  turn.send(sweeper_kind.command(turn.owner(), {}, sweep));
}

void retire_feed(const pb::FeedRecord& feed, turn& turn) {
  pb::FeedCommand remove;
  remove.mutable_remove();
  turn.send(feed_kind.command(turn.owner(), feed_entity_key(feed), remove));
}

status create_catalog(pb::CatalogState& state, const std::string& tenant, turn& turn) {
  std::size_t catalogs = 0;
  turn.control().for_each<catalog_rules>(catalog_kind.states, [&](auto&, auto&, const catalog_rules& each) {
    catalogs += each.is_deleted() ? 0 : 1;
  });
  if (catalogs >= max_catalogs)
    return fail(errc::conflict, fmt::format("There are already {} catalogs", max_catalogs),
                "Delete one first");
  state.set_tenant(tenant);
  state.clear_deleted_at();
  return {};
}

status put_catalog(pb::CatalogState& state, pb::CatalogSettings& settings, const std::string& tenant,
                   turn& turn) {
  const bool exists = !state.tenant().empty() && state.deleted_at() == 0;
  const bool reserved =
      exists || (state.deleted_at() != 0 && turn.now() < from_micros(state.deleted_at()) + name_reserved_for);
  if (reserved && state.tenant() != tenant)
    return fail(errc::conflict, fmt::format("The name {} is taken", turn.owner()),
                "Catalog names are unique across tenants: choose another");
  if (!exists)
    VITRINE_TRY(create_catalog(state, tenant, turn));
  if (!settings.has_blocked())
    *settings.mutable_blocked() = state.settings().blocked();
  if (settings.required().empty())
    for (auto& field : default_required_fields())
      settings.add_required(std::move(field));
  if (exists && to_bytes(settings) != to_bytes(state.settings()))
    request_sweep(turn);
  *state.mutable_settings() = std::move(settings);
  return {};
}

void remove_catalog(pb::CatalogState& state, turn& turn) {
  for (const auto& feed : state.feeds())
    retire_feed(feed, turn);
  state.clear_feeds();
  state.clear_settings();
  state.clear_had_primary_run();
  state.set_deleted_at(to_micros(turn.now()));
}

/// The settings of a feed on which merges depend.
std::string merge_settings(const pb::FeedSettings& settings) {
  pb::FeedSettings part;
  part.set_priority(settings.priority());
  *part.mutable_overrides() = settings.overrides();
  *part.mutable_fields() = settings.fields();
  return to_bytes(part);
}

status check_feed(const pb::FeedRecord& feed) {
  const auto& settings = feed.settings();
  if (settings.kind() == pb::FeedSettings::primary && !settings.overrides().empty())
    return fail(errc::invalid, "A primary feed cannot have overrides",
                "Remove them, or make a supplemental feed");
  if (settings.schedule().ByteSizeLong() != 0 && feed.source().sealed_url().empty())
    return fail(errc::invalid, "A schedule needs a url to fetch", "Set url, or remove the schedule");
  return {};
}

status put_feed(pb::CatalogState& state, pb::CatalogCommand::PutFeed& put, turn& turn) {
  auto& feeds = *state.mutable_feeds();
  auto feed = std::ranges::find(feeds, put.name(), &pb::FeedRecord::name);
  auto& settings = *put.mutable_settings();
  const bool is_new = feed == feeds.end();
  if (is_new) {
    if (feeds.size() >= max_feeds)
      return fail(errc::conflict, fmt::format("The catalog already has {} feeds", max_feeds),
                  "Delete one first");
    state.set_last_feed_id(state.last_feed_id() + 1);
    feeds.Add()->set_name(put.name());
    std::sort(feeds.pointer_begin(), feeds.pointer_end(),
              [](auto* a, auto* b) { return a->name() < b->name(); });
    feed = std::ranges::find(feeds, put.name(), &pb::FeedRecord::name);
    feed->set_id(state.last_feed_id());
  } else if (settings.has_kind() && settings.kind() != feed->settings().kind()) {
    return fail(errc::conflict, "A feed's kind cannot change", "Delete the feed, then make it again");
  }
  settings.set_kind(is_new ? settings.kind() : feed->settings().kind());
  if (!is_new && merge_settings(settings) != merge_settings(feed->settings())) {
    state.set_merge_revision(state.revision());
    feed->set_merge_revision(state.revision());
  }
  request_sweep(turn);

  const bool source_changed = put.source().ByteSizeLong() != 0;
  if (source_changed || to_bytes(settings.schedule()) != to_bytes(feed->settings().schedule())) {
    pb::FeedCommand configure;
    *configure.mutable_configure()->mutable_schedule() = settings.schedule();
    configure.mutable_configure()->set_source_changed(source_changed && !is_new);
    turn.send(feed_kind.command(turn.owner(), feed_entity_key(*feed), configure));
  }
  *feed->mutable_settings() = std::move(settings);
  feed->mutable_source()->MergeFrom(put.source());
  return check_feed(*feed);
}

status remove_feed(pb::CatalogState& state, const std::string& name, turn& turn) {
  auto& feeds = *state.mutable_feeds();
  const auto feed = std::ranges::find(feeds, name, &pb::FeedRecord::name);
  if (feed == feeds.end())
    return fail(no_such_feed(turn.owner(), name));
  retire_feed(*feed, turn);
  feeds.erase(feed);
  state.set_merge_revision(state.revision());
  request_sweep(turn);
  return {};
}

void note_run(pb::CatalogState& state, const pb::CatalogCommand::RunSucceeded& run, turn& turn) {
  const auto feed = std::ranges::find(*state.mutable_feeds(), run.feed_id(), &pb::FeedRecord::id);
  if (feed == state.mutable_feeds()->end() || feed->settings().kind() != pb::FeedSettings::primary)
    return;
  // Products that had expired are back without a write, and followers of the change stream must hear of it.
  if (feed->listed_at() != 0 && feed_rules{*feed}.has_expired({}, turn.now()))
    request_sweep(turn);
  feed->set_listed_at(std::max(feed->listed_at(), run.listed_at()));
  state.set_had_primary_run(true);
}

result<pb::Nothing> apply_to_catalog(pb::CatalogState& state, pb::CatalogCommand& command, turn& turn) {
  const auto tenant = command.tenant().empty() ? "default" : command.tenant();
  if (command.has_run_succeeded()) {
    note_run(state, command.run_succeeded(), turn);
    return pb::Nothing{};
  }
  if (!command.has_put() && (state.tenant() != tenant || state.deleted_at() != 0))
    return fail(no_such_catalog(turn.owner()));
  if (command.has_if_revision() && command.if_revision() != state.revision())
    return fail(errc::overloaded, "Other calls are changing this catalog's settings", "Try again shortly");

  state.set_revision(state.revision() + 1);
  if (command.has_put())
    VITRINE_TRY(put_catalog(state, *command.mutable_put(), tenant, turn));
  else if (command.has_put_feed())
    VITRINE_TRY(put_feed(state, *command.mutable_put_feed(), turn));
  else if (command.has_remove_feed())
    VITRINE_TRY(remove_feed(state, command.remove_feed(), turn));
  else if (command.has_remove())
    remove_catalog(state, turn);
  return pb::Nothing{};
}

}  // namespace

cluster::kind_definition define_catalog() {
  return cluster::define<catalog_rules>(catalog_kind, apply_to_catalog);
}

error no_such_catalog(std::string_view catalog) {
  return {errc::not_found, fmt::format("There is no catalog {}", catalog),
          fmt::format("Make it with PUT /v1/catalogs/{}", catalog)};
}

error no_such_feed(std::string_view catalog, std::string_view feed) {
  return {errc::not_found, fmt::format("The catalog {} has no feed {}", catalog, feed),
          fmt::format("Make it with PUT /v1/catalogs/{}/feeds/{}", catalog, feed)};
}

}  // namespace vitrine::catalog
