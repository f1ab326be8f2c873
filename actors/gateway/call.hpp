#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "messages/error.hpp"
#include "messages/gateway.pb.h"
#include "messages/json.hpp"
#include "messages/names.hpp"
#include "messages/time.hpp"

namespace vitrine::gateway {

using named_values = std::vector<std::pair<std::string, std::string>>;

/// One request that has matched a route and passed its access rule.
struct call {
  /// GET for a HEAD request.
  std::string method{};
  /// The path and query as they were sent.
  std::string target{};
  /// Percent-decoded and valid UTF-8, as are `query`'s values. Never empty, but may hold '/' or be "..".
  named_values path{};
  named_values query{};
  /// Names are in lower case. Authorization is left out.
  named_values headers{};
  /// Empty for an upload.
  std::string body{};
  /// Zero when there is no body, and absent for a chunked one.
  std::optional<std::uint64_t> content_length{};

  /// Empty on a route that needs no key. The operator is an admin of the tenant `default`.
  pb::Key caller{};
  bool from_operator = false;

  std::string request_id{};
  /// When the headers had been read.
  instant arrived{};
  /// The Idempotency-Key header of a write, or empty.
  std::string idempotency_key{};
  /// With an idempotency key, 32 hex digits that stand for the caller, method, target and body, and are safe
  /// to log. An upload has it once its last byte is written.
  std::string fingerprint{};

  const std::string& tenant() const { return caller.tenant(); }

  /// The value of `{name}` in the route's pattern, or empty if the pattern has none.
  const std::string& path_value(std::string_view name) const;
  std::optional<std::string_view> query_value(std::string_view name) const;
  std::vector<std::string_view> query_values(std::string_view name) const;
  /// `name` is in lower case.
  std::optional<std::string_view> header(std::string_view name) const;

  /// The body, or "{}" if there is none.
  std::string_view json() const { return body.empty() ? std::string_view("{}") : body; }
};

template <class Message>
result<Message> read_body(const call& request) {
  Message message;
  VITRINE_TRY(from_json(request.json(), message));
  return message;
}

using vitrine::check_name;

/// The path value `{parameter}`, if it passes `check_name`.
result<std::string> read_name(const call& request, std::string_view parameter);

/// A query parameter that is `true` or `false`, or absent.
result<std::optional<bool>> read_flag(const call& request, std::string_view parameter);

/// A query parameter that is a whole number, or absent.
result<std::optional<std::uint64_t>> read_count(const call& request, std::string_view parameter);

struct page {
  std::size_t size = 0;
  /// What was given to `page_token`, or empty on the first page. A client can forge it.
  std::string cursor{};
};

/// Reads `page_size` and `page_token`. A size above `max_size` is cut down to it.
result<page> read_page(const call& request, std::size_t default_size = 100, std::size_t max_size = 1000);

/// The `next_page_token` that brings back `cursor`, which may be any bytes.
std::string page_token(std::string_view cursor);

}  // namespace vitrine::gateway
