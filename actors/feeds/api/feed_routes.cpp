#include <fmt/format.h>

#include "actors/catalog/values/fields.hpp"
#include "actors/feeds/api/routes.hpp"
#include "actors/feeds/jobs.hpp"
#include "actors/feeds/rows/rows.hpp"
#include "actors/feeds/schedule/schedule.hpp"

namespace vitrine::feeds {
namespace {

using catalog::catalog_reader;

constexpr std::size_t max_feed_settings_bytes = 256 * config::kib;
constexpr std::uint32_t max_expiry_days = 3650;

/// Stands for a secret that a PATCH has not touched. No JSON text gives these bytes.
constexpr std::string_view untouched_secret = "\xff";

status check_feed_settings(const pb::FeedSettings& settings) {
  if (settings.ByteSizeLong() > max_feed_settings_bytes)
    return fail(errc::too_large, "A feed's settings may take 256 KiB at most");
  for (const auto& [name, paths] :
       {std::pair{"overrides", &settings.overrides()}, {"fields", &settings.fields()}})
    for (const auto& path : *paths)
      if (!catalog::is_field_path(path))
        return fail(errc::invalid, fmt::format("\"{}\" in {} is not a product field", path, name),
                    fmt::format("For a column of your own, write attributes.{}", path));
  if (std::ranges::count(settings.overrides(), "id") != 0)
    return fail(errc::invalid, "id cannot be overridden", "Take it out of overrides");
  if (settings.expiry_days() > max_expiry_days)
    return fail(errc::invalid, fmt::format("expiry_days may be {} at most", max_expiry_days),
                "Use 0 for never");
  if (!settings.url().empty())
    VITRINE_TRY(outbound::check_url(settings.url()));
  VITRINE_TRY(outbound::check_host_key(settings.host_key()));
  VITRINE_TRY(check_schedule(settings.schedule()));
  return check_row_settings(settings);
}

/// Moves the secrets out of `settings`. Only those that differ from `stored` are in the result.
pb::FeedSource seal_secrets(pb::FeedSettings& settings, const pb::FeedSource& stored,
                            const cluster::sealer& sealer, const std::string& purpose) {
  const auto changed = [&](const std::string& plain, const std::string& sealed) {
    return sealed.empty() ? !plain.empty() : sealer.unseal(purpose, sealed) != plain;
  };
  const auto seal = [&](const std::string& plain) {
    return plain.empty() ? plain : sealer.seal(purpose, plain);
  };
  pb::FeedSource source;
  if (settings.has_url() && changed(settings.url(), stored.sealed_url())) {
    source.set_sealed_url(seal(settings.url()));
    source.set_url_origin(outbound::safe_url(settings.url()));
  }
  if (settings.has_username() && changed(settings.username(), stored.sealed_username()))
    source.set_sealed_username(seal(settings.username()));
  if (settings.has_password() && changed(settings.password(), stored.sealed_password()))
    source.set_sealed_password(seal(settings.password()));
  settings.clear_url();
  settings.clear_username();
  settings.clear_password();
  return source;
}

result<pb::CatalogCommand> put_feed_command(const catalog_reader& reader, const std::string& name,
                                            pb::FeedSettings settings) {
  settings.clear_name();
  settings.clear_url_origin();
  settings.clear_next_fetch();
  settings.clear_held_run();
  VITRINE_TRY(check_feed_settings(settings));
  const auto* stored = reader.rules().feed(name);
  pb::CatalogCommand command;
  auto& put = *command.mutable_put_feed();
  put.set_name(name);
  *put.mutable_source() =
      seal_secrets(settings, stored != nullptr ? stored->record.source() : pb::FeedSource{},
                   reader.services().sealer, seal_purpose(reader.name(), name));
  *put.mutable_settings() = std::move(settings);
  return command;
}

/// `stored` under a merge patch, with a secret left out if the patch does not name it and empty if it clears
/// it.
result<pb::FeedSettings> patched_settings(pb::FeedSettings stored, std::string_view patch) {
  const auto* fields = stored.GetReflection();
  std::vector<const google::protobuf::FieldDescriptor*> secrets;
  for (const auto* name : {"url", "username", "password"})
    secrets.push_back(pb::FeedSettings::descriptor()->FindFieldByName(name));
  for (const auto* secret : secrets)
    fields->SetString(&stored, secret, std::string(untouched_secret));
  VITRINE_TRY(patch_from_json(patch, stored));
  for (const auto* secret : secrets) {
    if (auto value = fields->GetString(stored, secret); value == untouched_secret)
      fields->ClearField(&stored, secret);
    else
      fields->SetString(&stored, secret, std::move(value));
  }
  return stored;
}

result<pb::FeedSettings> describe_feed(const called_feed& feed) {
  const auto state = VITRINE_TRY(from_bytes<pb::FeedState>(
      VITRINE_TRY(feed.read(catalog::feed_kind.states, feed.entity_key())).value_or("")));
  auto shown = feed.rules->settings();
  shown.set_name(feed.rules->name());
  if (const auto& origin = feed.rules->record.source().url_origin(); !origin.empty())
    shown.set_url_origin(origin);
  if (const auto next = next_fetch(shown.schedule(), feed.reader.services().platform.clock.now()))
    shown.set_next_fetch(to_micros(*next));
  if (state.has_held())
    shown.set_held_run(state.held().run().id());
  return shown;
}

result<pb::FeedSettings> get_feed(const cluster::services& services, const gateway::call& call) {
  return describe_feed(VITRINE_TRY(called_feed::open(services, call)));
}

result<pb::FeedSettings> put_feed(const cluster::services& services, const gateway::call& call) {
  const auto name = VITRINE_TRY(gateway::read_name(call, "feed"));
  const auto settings = VITRINE_TRY(gateway::read_body<pb::FeedSettings>(call));
  VITRINE_TRY(catalog::revise_catalog(services, call, [&](const catalog_reader& reader) {
    return put_feed_command(reader, name, settings);
  }));
  return get_feed(services, call);
}

result<pb::FeedSettings> patch_feed(const cluster::services& services, const gateway::call& call) {
  VITRINE_TRY(catalog::revise_catalog(
      services, call, [&](const catalog_reader& reader) -> result<pb::CatalogCommand> {
        const auto& feed = *VITRINE_TRY(reader.feed(call.path_value("feed")));
        return put_feed_command(reader, feed.name(),
                                VITRINE_TRY(patched_settings(feed.settings(), call.json())));
      }));
  return get_feed(services, call);
}

status delete_feed(const cluster::services& services, const gateway::call& call) {
  pb::CatalogCommand command;
  command.set_remove_feed(call.path_value("feed"));
  return catalog::change_catalog(services, call, std::move(command));
}

result<pb::FeedList> list_feeds(const cluster::services& services, const gateway::call& call) {
  const auto reader = VITRINE_TRY(catalog::open_catalog(services, call));
  const auto page = VITRINE_TRY(gateway::read_page(call));
  pb::FeedList list;
  for (const auto& record : reader.rules().state().feeds()) {
    if (record.name() <= page.cursor)
      continue;
    if (static_cast<std::size_t>(list.feeds_size()) == page.size) {
      list.set_next_page_token(gateway::page_token(list.feeds().rbegin()->name()));
      break;
    }
    *list.add_feeds() = VITRINE_TRY(describe_feed({reader, reader.rules().feed(record.id()), false}));
  }
  return list;
}

}  // namespace

result<called_feed> called_feed::open(const cluster::services& services, const gateway::call& call) {
  auto reader = VITRINE_TRY(catalog::open_catalog(services, call));
  const auto* rules = VITRINE_TRY(reader.feed(call.path_value("feed")));
  const bool restricted = call.caller.scope() == pb::Scope::feed;
  if (restricted && call.caller.feed_id() != rules->id())
    return fail(catalog::no_such_feed(reader.name(), rules->name()));
  return called_feed{std::move(reader), rules, restricted};
}

result<std::optional<std::string>> called_feed::read(cluster::table of, std::string_view key) const {
  const auto& services = reader.services();
  return services.rows.get(services.router.shard_of(reader.name(), entity_key()),
                           cluster::row_key(reader.name(), of, key));
}

result<std::uint64_t> find_keyable_feed(const cluster::control_state& control, const std::string& tenant,
                                        const std::string& catalog, const std::string& feed) {
  const auto* rules = catalog::find_rules(control, catalog);
  if (rules == nullptr || !rules->belongs_to(tenant))
    return fail(catalog::no_such_catalog(catalog));
  const auto* found = rules->feed(feed);
  if (found == nullptr)
    return fail(catalog::no_such_feed(catalog, feed));
  if (found->is_primary())
    return fail(errc::invalid,
                fmt::format("{} is a primary feed, and only a supplemental feed can have a key", feed),
                "Make a supplemental feed for this submitter");
  return found->id();
}

std::vector<gateway::route> feed_routes(const cluster::services& services) {
  using catalog::query_handler;
  using gateway::access;
  const auto* settings = pb::FeedSettings::descriptor();
  const auto json = gateway::body_kind::json;
  return {
      {.method = "GET",
       .pattern = "/v1/catalogs/{catalog}/feeds",
       .access = access::tenant,
       .query = {"page_size", "page_token"},
       .response = pb::FeedList::descriptor(),
       .summary = "List a catalog's feeds",
       .handle = query_handler(services, list_feeds)},
      {.method = "GET",
       .pattern = feed_pattern,
       .access = access::tenant_or_feed,
       .response = settings,
       .summary = "Read a feed's settings",
       .handle = query_handler(services, get_feed)},
      {.method = "PUT",
       .pattern = feed_pattern,
       .access = access::tenant,
       .body = json,
       .request = settings,
       .response = settings,
       .summary = "Make a feed, or replace its settings",
       .handle = query_handler(services, put_feed)},
      {.method = "PATCH",
       .pattern = feed_pattern,
       .access = access::tenant,
       .body = json,
       .request = settings,
       .response = settings,
       .summary = "Change some of a feed's settings",
       .handle = query_handler(services, patch_feed)},
      {.method = "DELETE",
       .pattern = feed_pattern,
       .access = access::tenant,
       .summary = "Delete a feed and withdraw its values",
       .handle = query_handler(services, delete_feed)},
  };
}

}  // namespace vitrine::feeds
