#include "actors/gateway/keyring.hpp"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include "actors/gateway/commands.hpp"
#include "actors/gateway/digest.hpp"
#include "actors/gateway/key_entity.hpp"
#include "actors/gateway/server.hpp"

namespace vitrine::gateway {
namespace {

// A secret is the prefix, the key's id, '_', and 32 bytes in hex. The prefix lets scanners spot a leaked one.
constexpr std::string_view secret_prefix = "vitrine_";
constexpr std::size_t key_id_bytes = 10;
constexpr std::size_t max_description_bytes = 1024;

std::string_view id_within(std::string_view secret) {
  return secret.starts_with(secret_prefix) ? secret.substr(secret_prefix.size(), 2 * key_id_bytes) : "";
}

result<std::string> usable_secret(const std::string& text, const std::string& origin) {
  std::string secret(absl::StripAsciiWhitespace(text));
  if (secret.empty() || !std::ranges::all_of(secret, absl::ascii_isprint))
    return fail(errc::invalid, fmt::format("The admin key in {} is not one line of printable ASCII", origin),
                "Correct it, or remove it to have a new key made");
  return secret;
}

/// Empty for the operator, who may touch every tenant's keys.
std::string tenant_bound(const call& request) {
  return request.from_operator ? "" : request.tenant();
}

status check_tenant(const call& request, std::string_view tenant) {
  VITRINE_TRY(check_name("tenant", tenant));
  if (!request.from_operator && tenant != request.tenant())
    return fail(errc::forbidden, "Only the operator may name another tenant", "Leave the tenant out");
  return {};
}

status check_description(const std::string& description) {
  if (description.size() > max_description_bytes)
    return fail(errc::invalid, fmt::format("The description is over {} bytes", max_description_bytes),
                "Shorten it");
  return {};
}

/// As a merge patch: a description that is mentioned is set, and `null` empties it.
result<pb::KeySettings> read_key_patch(const call& request) {
  pb::KeySettings patch = VITRINE_TRY(read_body<pb::KeySettings>(request));
  VITRINE_TRY(check_description(patch.description()));
  if (!patch.has_description() &&
      !VITRINE_TRY(json_paths(request.json(), *pb::KeySettings::descriptor())).empty())
    patch.set_description("");
  return patch;
}

}  // namespace

result<std::string> load_operator_secret(std::string_view from_environment, cluster::disk& disk,
                                         const std::filesystem::path& data_folder) {
  if (!from_environment.empty())
    return usable_secret(std::string(from_environment), "VITRINE_API_KEY");
  const auto path = data_folder / "admin.key";
  const auto names = VITRINE_TRY(disk.list(data_folder));
  if (std::ranges::find(names, path.filename().string()) == names.end()) {
    const auto line =
        fmt::format("{}admin_{}\n", secret_prefix, absl::BytesToHexString(cluster::random_bytes(32)));
    VITRINE_TRY(cluster::write_whole(disk, path, line));
  }
  return usable_secret(VITRINE_TRY(cluster::read_whole(disk, path)), path.string());
}

keyring::keyring(std::string_view operator_secret, const cluster::control_view& control,
                 const cluster::router& router, const cluster::sealer& sealer, feed_lookup find_feed)
    : operator_hash_(sha256(operator_secret)),
      control_(control),
      router_(router),
      sealer_(sealer),
      find_feed_(std::move(find_feed)) {}

std::string keyring::secret_of(const std::string& id) const {
  return fmt::format("{}{}_{}", secret_prefix, id, absl::BytesToHexString(sealer_.derive("api key", id)));
}

result<pb::Key> keyring::authenticate(std::string_view secret) const {
  const auto hash = sha256(secret);
  pb::Key key;
  if (same_digest(hash, operator_hash_)) {
    key.set_id(std::string(operator_key_id));
    key.set_tenant(std::string(default_tenant));
    key.set_scope(pb::Scope::admin);
    return key;
  }
  const auto control = control_.get();
  const auto* stored = control->find<pb::Key>(key_kind.states, key_owner, id_within(secret));
  if (stored == nullptr || !same_digest(hash, stored->secret_hash()))
    return fail(
        errc::unauthenticated, "The key is unknown or was deleted",
        "Use the key in VITRINE_API_KEY or the data folder's admin.key, or one made with POST /v1/keys");
  if (stored->scope() == pb::Scope::feed &&
      find_feed_(*control, stored->tenant(), stored->catalog(), stored->feed()) != stored->feed_id())
    return fail(errc::unauthenticated, "The feed that this key was made for is gone", "Ask for a new key");
  key = *stored;
  key.clear_secret_hash();
  return key;
}

result<pb::Key> keyring::plan_key(const call& request) const {
  const auto wanted = VITRINE_TRY(read_body<pb::KeyRequest>(request));
  pb::Key key;
  key.set_tenant(wanted.tenant().empty() ? request.tenant() : wanted.tenant());
  VITRINE_TRY(check_tenant(request, key.tenant()));
  VITRINE_TRY(check_description(wanted.description()));
  key.set_description(wanted.description());
  if (!wanted.has_scope())
    return fail(errc::invalid, "The key has no scope", R"(Set "scope" to admin, read or feed)");
  key.set_scope(wanted.scope());
  const bool for_feed = wanted.scope() == pb::Scope::feed;
  if (wanted.catalog().empty() == for_feed || wanted.feed().empty() == for_feed)
    return fail(errc::invalid, R"(A feed key needs "catalog" and "feed", and no other key takes them)");
  if (for_feed) {
    VITRINE_TRY(check_name("catalog", wanted.catalog()));
    VITRINE_TRY(check_name("feed", wanted.feed()));
    key.set_feed_id(VITRINE_TRY(find_feed_(*control_.get(), key.tenant(), wanted.catalog(), wanted.feed())));
    key.set_catalog(wanted.catalog());
    key.set_feed(wanted.feed());
  }
  return key;
}

void keyring::submit(const call& request, const std::string& id, pb::KeyCommand command,
                     std::function<void(result<pb::Key>)> done) const {
  command.set_within_tenant(tenant_bound(request));
  auto message = request_for(request, key_kind.command(key_owner, id, command));
  router_.ask(std::move(message), [done = std::move(done)](const result<std::string>& reply) {
    done(reply ? from_bytes<pb::Key>(*reply) : fail(reply.error()));
  });
}

void keyring::create(const call& request, const responder& reply) const {
  auto key = plan_key(request);
  if (!key)
    return reply.send(key.error());
  const auto id = absl::BytesToHexString(cluster::random_bytes(key_id_bytes));
  key->set_secret_hash(sha256(secret_of(id)));
  pb::KeyCommand command;
  *command.mutable_create() = std::move(*key);
  submit(request, id, std::move(command), [this, reply](result<pb::Key> made) {
    if (!made)
      return reply.send(made.error());
    // A retry is answered with the first call's key, whose id is not the one drawn above.
    made->set_secret(secret_of(made->id()));
    auto answer = json_response(*made);
    answer.headers.emplace_back("Cache-Control", "no-store");
    reply.send(std::move(answer));
  });
}

result<pb::KeyList> keyring::list(const call& request) const {
  const auto wanted = VITRINE_TRY(read_page(request));
  auto tenant = tenant_bound(request);
  if (const auto named = request.query_value("tenant")) {
    VITRINE_TRY(check_tenant(request, *named));
    tenant = *named;
  }
  pb::KeyList listed;
  control_.get()->for_each<pb::Key>(key_kind.states,
                                    [&](const auto&, const std::string& id, const pb::Key& key) {
                                      if (id <= wanted.cursor || (!tenant.empty() && key.tenant() != tenant))
                                        return;
                                      if (std::cmp_less(listed.keys_size(), wanted.size))
                                        *listed.add_keys() = key;
                                      else if (listed.next_page_token().empty())
                                        listed.set_next_page_token(page_token(listed.keys().rbegin()->id()));
                                    });
  return listed;
}

result<pb::Key> keyring::get(const call& request) const {
  const auto control = control_.get();
  const auto* key = control->find<pb::Key>(key_kind.states, key_owner, request.path_value("key"));
  VITRINE_TRY(check_visible(key, tenant_bound(request)));
  return *key;
}

void keyring::update(const call& request, const responder& reply) const {
  const auto patch = read_key_patch(request);
  if (!patch)
    return reply.send(patch.error());
  pb::KeyCommand command;
  *command.mutable_update() = *patch;
  change(reply, std::move(command));
}

void keyring::revoke(const call& /*request*/, const responder& reply) const {
  pb::KeyCommand command;
  command.set_revoke(true);
  change(reply, std::move(command));
}

void keyring::change(const responder& reply, pb::KeyCommand command) const {
  // A secret pasted where the id belongs must not reach the log.
  const auto& id = reply.request().path_value("key");
  if (id.size() != 2 * key_id_bytes || !std::ranges::all_of(id, absl::ascii_isxdigit))
    return reply.send(check_visible(nullptr, {}));
  submit(reply.request(), id, std::move(command),
         [reply](result<pb::Key> key) { reply.send(std::move(key)); });
}

std::vector<route> keyring::routes() const {
  const auto* key = pb::Key::descriptor();
  return {
      {.method = "POST",
       .pattern = "/v1/keys",
       .access = access::admin,
       .body = body_kind::json,
       .request = pb::KeyRequest::descriptor(),
       .response = key,
       .summary = "Makes a key, and shows its secret once.",
       .handle = std::bind_front(&keyring::create, this)},
      {.method = "GET",
       .pattern = "/v1/keys",
       .access = access::admin,
       .query = {"tenant", "page_size", "page_token"},
       .response = pb::KeyList::descriptor(),
       .summary = "Lists keys.",
       .handle = immediate(std::bind_front(&keyring::list, this))},
      {.method = "GET",
       .pattern = "/v1/keys/{key}",
       .access = access::admin,
       .response = key,
       .summary = "Shows a key.",
       .handle = immediate(std::bind_front(&keyring::get, this))},
      {.method = "PATCH",
       .pattern = "/v1/keys/{key}",
       .access = access::admin,
       .body = body_kind::json,
       .request = pb::KeySettings::descriptor(),
       .response = key,
       .summary = "Changes a key's description.",
       .handle = std::bind_front(&keyring::update, this)},
      {.method = "DELETE",
       .pattern = "/v1/keys/{key}",
       .access = access::admin,
       .response = key,
       .summary = "Revokes a key.",
       .handle = std::bind_front(&keyring::revoke, this)},
  };
}

}  // namespace vitrine::gateway
