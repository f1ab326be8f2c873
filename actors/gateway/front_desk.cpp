#include "actors/gateway/front_desk.hpp"

#include <algorithm>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/match.h>
#include <fmt/format.h>

#include "cluster/platform/platform.hpp"
#include "cluster/store/sealer.hpp"

namespace vitrine::gateway {
namespace {

constexpr std::size_t max_idempotency_key_bytes = 255;
/// Enough for the `{}` that some clients send with every POST.
constexpr std::uint64_t max_unwanted_body_bytes = 64;

/// Removes a header that may be given only once.
result<std::optional<std::string>> take_header(named_values& headers, std::string_view name) {
  const auto found = std::ranges::find(headers, name, &named_values::value_type::first);
  if (found == headers.end())
    return std::nullopt;
  std::optional value = std::move(found->second);
  if (std::erase_if(headers, [&](const auto& header) { return header.first == name; }) > 1)
    return fail(errc::invalid, fmt::format("The header {} is given twice", name), "Give it once");
  return value;
}

result<std::string> bearer_secret(const std::optional<std::string>& authorization) {
  constexpr absl::string_view scheme = "Bearer ";
  if (!authorization || !absl::StartsWithIgnoreCase(*authorization, scheme))
    return fail(errc::unauthenticated, "This call needs a key",
                "Send the header \"Authorization: Bearer KEY\"");
  return std::string(absl::StripAsciiWhitespace(authorization->substr(scheme.size())));
}

status authorise(const call& request, access rule) {
  const auto& key = request.caller;
  if (rule == access::node_operator && !request.from_operator)
    return fail(errc::forbidden, "Only the operator may make this call", "Use the node's admin key");
  if (key.scope() == pb::Scope::admin)
    return {};
  if (key.scope() == pb::Scope::read) {
    if (request.method == "GET" && rule != access::admin)
      return {};
    return fail(errc::forbidden, "A read key may not make this call", "Use an admin key");
  }
  if (rule == access::tenant_or_feed && request.path_value("catalog") == key.catalog() &&
      request.path_value("feed") == key.feed())
    return {};
  return fail(errc::forbidden,
              fmt::format(R"(This key may only submit data to the feed "{}" of the catalog "{}")", key.feed(),
                          key.catalog()),
              "Use an admin key for anything else");
}

status check_idempotency_key(const std::string& key) {
  if (key.empty() || key.size() > max_idempotency_key_bytes || !std::ranges::all_of(key, absl::ascii_isprint))
    return fail(errc::invalid,
                fmt::format("The Idempotency-Key must be 1 to {} printable ASCII characters",
                            max_idempotency_key_bytes),
                "Use a UUID");
  return {};
}

std::uint64_t body_limit(const route& served, const config::http_settings& settings) {
  if (served.body == body_kind::none)
    return max_unwanted_body_bytes;
  return served.body == body_kind::upload ? served.max_upload_bytes : settings.max_body_bytes;
}

response no_route(const std::string& allow) {
  if (allow.empty())
    return problem_response({errc::not_found, "No call has this path",
                             "Check its spelling, and percent-encode any '/' in an id"});
  auto answer = problem_response({errc::invalid, "This path does not take this method", "Use " + allow}, 405);
  answer.headers.emplace_back("Allow", allow);
  return answer;
}

tl::unexpected<error> at_limit(std::string_view setting) {
  return fail(errc::overloaded, fmt::format("The node is at its limit {}", setting), "Retry shortly");
}

}  // namespace

error unwanted_body() {
  return {errc::invalid, "This call takes no body", "Leave it out"};
}

status visit::check_body_size(std::uint64_t bytes) const {
  if (bytes <= max_body_bytes)
    return {};
  if (served->body == body_kind::none)
    return fail(unwanted_body());
  return fail(errc::too_large, fmt::format("The body is over the limit of {} bytes", max_body_bytes),
              served->body == body_kind::upload
                  ? "Compress or split the file, or ask the operator to raise the limit"
                  : "Send less at a time, or raise http.max_body_bytes");
}

front_desk::front_desk(const config::http_settings& settings, services uses, route_table routes)
    : settings_(settings),
      uses_(std::move(uses)),
      routes_(std::move(routes)),
      log_(uses_.metrics),
      calls_(settings.max_calls_in_flight),
      uploads_(settings.max_uploads_in_flight),
      buffered_bytes_(settings.max_buffered_bytes),
      id_prefix_(absl::BytesToHexString(cluster::random_bytes(8))) {}

visit front_desk::begin_visit() {
  visit guest;
  guest.request->arrived = uses_.clock.now();
  guest.request->request_id = fmt::format("{}-{}", id_prefix_, ++visits_);
  return guest;
}

visit front_desk::turn_away(response refusal) {
  auto guest = begin_visit();
  guest.refusal = std::move(refusal);
  return guest;
}

visit front_desk::receive(request_head head, bool surplus) {
  auto guest = begin_visit();
  auto& request = *guest.request;
  request.method = head.method == "HEAD" ? "GET" : std::move(head.method);
  request.target = std::move(head.target);
  request.content_length = head.content_length;
  auto match = routes_.match(request.method, request.target);
  if (!match || match->found == nullptr) {
    guest.refusal = match ? no_route(match->allow) : problem_response(match.error());
    return guest;
  }
  guest.served = match->found;
  request.path = std::move(match->path);
  if (const auto checked = check(guest, std::move(head.headers), surplus); !checked)
    guest.refusal = problem_response(checked.error());
  return guest;
}

status front_desk::check(visit& guest, named_values headers, bool surplus) {
  auto& request = *guest.request;
  const auto rule = guest.served->access.admits;
  const auto authorization = VITRINE_TRY(take_header(headers, "authorization"));
  std::string secret;
  if (rule != access::anyone) {
    secret = VITRINE_TRY(bearer_secret(authorization));
    request.caller = VITRINE_TRY(uses_.authenticate(secret));
    request.from_operator = request.caller.id() == operator_key_id;
    VITRINE_TRY(authorise(request, rule));
  }
  request.query = VITRINE_TRY(parse_query(request.target, *guest.served));
  if (auto key = VITRINE_TRY(take_header(headers, "idempotency-key")); key && request.method != "GET") {
    VITRINE_TRY(check_idempotency_key(*key));
    request.idempotency_key = std::move(*key);
    guest.fingerprint.emplace(secret, request.method, request.target);
  }
  request.headers = std::move(headers);
  guest.max_body_bytes = body_limit(*guest.served, settings_);
  VITRINE_TRY(guest.check_body_size(request.content_length.value_or(0)));
  return guest.served->always_admitted ? status() : admit(guest, surplus);
}

status front_desk::admit(visit& guest, bool surplus) {
  if (surplus)
    return fail(errc::unavailable, "The node is at its limit http.max_connections",
                "Retry shortly, and reuse connections");
  auto slot = calls_.take();
  // Checked with the slot in hand, so that a shutdown either refuses this call or waits for it.
  if (closed_)
    return fail(errc::unavailable, "The node is stopping", "Retry shortly, or call another node");
  if (!slot)
    return at_limit("http.max_calls_in_flight");
  const bool upload = guest.served->body == body_kind::upload;
  if (const auto bytes = guest.request->content_length.value_or(guest.max_body_bytes); bytes > 0) {
    guest.body_room = upload ? uploads_.take() : buffered_bytes_.take(bytes);
    if (!guest.body_room)
      return at_limit(upload ? "http.max_uploads_in_flight" : "http.max_buffered_bytes");
  }
  guest.call_slot = std::move(slot);
  return {};
}

void front_desk::record(const visit& guest, const response& answer) {
  log_.record(guest.served, *guest.request, answer, std::chrono::steady_clock::now() - guest.started);
}

}  // namespace vitrine::gateway
