#include "actors/gateway/route_table.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

#include <fmt/format.h>
#include <google/protobuf/stubs/common.h>

namespace vitrine::gateway {
namespace {

constexpr auto nowhere = std::string_view::npos;

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (auto end = text.find(separator); end != nowhere; end = text.find(separator)) {
    parts.push_back(text.substr(0, end));
    text.remove_prefix(end + 1);
  }
  parts.push_back(text);
  return parts;
}

/// `plus` is what '+' stands for: a space in a query, and itself in a path.
result<std::string> percent_decode(std::string_view text, char plus) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      decoded += text[at] == '+' ? plus : text[at];
      continue;
    }
    const auto digits = text.substr(at + 1, 2);
    unsigned char byte = 0;
    if (digits.size() < 2 || std::from_chars(digits.begin(), digits.end(), byte, 16).ptr != digits.end())
      return fail(errc::invalid, "The URL has a '%' without two hex digits after it",
                  "Write '%' itself as %25");
    decoded += static_cast<char>(byte);
    at += 2;
  }
  if (!google::protobuf::internal::IsStructurallyValidUTF8(decoded))
    return fail(errc::invalid, "The URL is not UTF-8", "Encode text as UTF-8 before percent-encoding it");
  return decoded;
}

/// A proxy may send the whole URL as the target.
std::string_view path_of(std::string_view target) {
  const auto path = target.substr(0, target.find('?'));
  const auto scheme = path.starts_with('/') ? nowhere : path.find("://");
  return scheme == nowhere ? path : path.substr(std::min(path.find('/', scheme + 3), path.size()));
}

bool is_parameter(std::string_view segment) {
  return segment.starts_with('{');
}

bool segment_fits(const std::string& pattern, const std::string& given) {
  return is_parameter(pattern) ? !given.empty() : pattern == given;
}

bool lists(const std::vector<std::string>& names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

/// What is wrong with a route, or empty.
std::string_view flaw_of(const route& served) {
  if (!lists({"GET", "PUT", "POST", "PATCH", "DELETE"}, served.method))
    return "has an unknown method";
  if (!served.pattern.starts_with('/'))
    return "does not start with '/'";
  if (served.body == body_kind::upload && (!served.open_upload || served.max_upload_bytes == 0))
    return "needs open_upload and max_upload_bytes";
  if (served.body != body_kind::upload && !served.handle)
    return "has no handler";
  if (served.access.admits == access::tenant_or_feed &&
      (served.pattern.find("{catalog}") == nowhere || served.pattern.find("{feed}") == nowhere))
    return "admits feed keys but lacks {catalog} or {feed}";
  return {};
}

}  // namespace

result<route_table> route_table::make(std::vector<route> routes) {
  route_table table;
  std::set<std::string> shapes;
  for (auto& served : routes) {
    std::vector<std::string> segments;
    auto shape = served.method;
    for (const auto segment : split(served.pattern, '/')) {
      segments.emplace_back(segment);
      shape.append("/").append(is_parameter(segment) ? "{}" : segment);
    }
    const auto flaw = shapes.insert(shape).second ? flaw_of(served) : "is given twice";
    if (!flaw.empty())
      return fail(errc::internal, fmt::format("The route {} {} {}", served.method, served.pattern, flaw));
    table.entries_.push_back({std::move(served), std::move(segments)});
  }
  std::ranges::sort(table.entries_, [](const entry& left, const entry& right) {
    return std::ranges::lexicographical_compare(left.segments, right.segments, {}, is_parameter,
                                                is_parameter);
  });
  return table;
}

result<route_match> route_table::match(std::string_view method, std::string_view target) const {
  std::vector<std::string> given;
  for (const auto segment : split(path_of(target), '/'))
    given.push_back(VITRINE_TRY(percent_decode(segment, '+')));
  std::set<std::string_view> others;
  for (const auto& [served, segments] : entries_) {
    if (!std::ranges::equal(segments, given, segment_fits))
      continue;
    if (served.method != method) {
      others.insert(served.method);
      continue;
    }
    route_match matched{.found = &served};
    for (std::size_t i = 0; i < segments.size(); ++i)
      if (is_parameter(segments[i]))
        matched.path.emplace_back(segments[i].substr(1, segments[i].size() - 2), std::move(given[i]));
    return matched;
  }
  if (others.contains("GET"))
    others.insert("HEAD");
  return route_match{.allow = fmt::to_string(fmt::join(others, ", "))};
}

result<named_values> parse_query(std::string_view target, const route& served) {
  named_values query;
  const auto start = target.find('?');
  if (start == nowhere)
    return query;
  std::set<std::string> seen;
  for (const auto part : split(target.substr(start + 1), '&')) {
    if (part.empty())
      continue;
    const auto equals = part.find('=');
    auto name = VITRINE_TRY(percent_decode(part.substr(0, equals), ' '));
    auto value = VITRINE_TRY(percent_decode(equals == nowhere ? "" : part.substr(equals + 1), ' '));
    if (lists(served.query, name)) {
      if (!seen.insert(name).second)
        return fail(errc::invalid, fmt::format("The query parameter \"{}\" is given twice", name),
                    "Give it once");
    } else if (!lists(served.repeated_query, name)) {
      auto known = served.query;
      known.insert(known.end(), served.repeated_query.begin(), served.repeated_query.end());
      return fail(
          errc::invalid, fmt::format("The query parameter \"{}\" is unknown", name),
          known.empty() ? "This call takes none" : fmt::format("This call takes {}", fmt::join(known, ", ")));
    }
    query.emplace_back(std::move(name), std::move(value));
  }
  return query;
}

}  // namespace vitrine::gateway
