#include "actors/gateway/call.hpp"

#include <algorithm>
#include <charconv>

#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <xxhash.h>

namespace vitrine::gateway {
namespace {

const std::string* first_value(const named_values& values, std::string_view name) {
  for (const auto& [key, value] : values)
    if (key == name)
      return &value;
  return nullptr;
}

std::optional<std::string_view> view_of(const std::string* value) {
  return value == nullptr ? std::nullopt : std::optional<std::string_view>(*value);
}

constexpr std::size_t token_checksum_size = 4;

/// Tells a token that was mangled on its way, which would otherwise skip or repeat items unnoticed.
std::string token_checksum(std::string_view cursor) {
  return fmt::format("{:04x}", XXH3_64bits(cursor.data(), cursor.size()) & 0xFFFF);
}

}  // namespace

const std::string& call::path_value(std::string_view name) const {
  static const std::string none;
  const auto* value = first_value(path, name);
  return value == nullptr ? none : *value;
}

std::optional<std::string_view> call::query_value(std::string_view name) const {
  return view_of(first_value(query, name));
}

std::vector<std::string_view> call::query_values(std::string_view name) const {
  std::vector<std::string_view> values;
  for (const auto& [key, value] : query)
    if (key == name)
      values.emplace_back(value);
  return values;
}

std::optional<std::string_view> call::header(std::string_view name) const {
  return view_of(first_value(headers, name));
}

result<std::string> read_name(const call& request, std::string_view parameter) {
  const auto& name = request.path_value(parameter);
  VITRINE_TRY(check_name(parameter, name));
  return name;
}

result<std::optional<bool>> read_flag(const call& request, std::string_view parameter) {
  const auto text = request.query_value(parameter);
  if (!text)
    return std::nullopt;
  if (*text != "true" && *text != "false")
    return fail(errc::invalid, fmt::format("The query parameter \"{}\" must be true or false", parameter));
  return std::optional(*text == "true");
}

result<std::optional<std::uint64_t>> read_count(const call& request, std::string_view parameter) {
  const auto text = request.query_value(parameter);
  if (!text)
    return std::nullopt;
  std::uint64_t count = 0;
  const auto [end, failure] = std::from_chars(text->begin(), text->end(), count);
  if (failure != std::errc{} || end != text->end())
    return fail(errc::invalid,
                fmt::format("The query parameter \"{}\" must be a whole number, 0 or more", parameter));
  return std::optional(count);
}

result<page> read_page(const call& request, std::size_t default_size, std::size_t max_size) {
  const auto asked = VITRINE_TRY(read_count(request, "page_size")).value_or(0);
  page wanted{.size = asked == 0 ? default_size : std::min<std::size_t>(asked, max_size)};
  const std::string token(request.query_value("page_token").value_or(""));
  if (token.empty())
    return wanted;
  if (std::string bytes; absl::WebSafeBase64Unescape(token, &bytes))
    wanted.cursor = bytes.substr(std::min(token_checksum_size, bytes.size()));
  if (page_token(wanted.cursor) != token)
    return fail(errc::invalid, "The page_token is not one that this server gave",
                "Pass next_page_token as it came, or leave it out to start again");
  return wanted;
}

std::string page_token(std::string_view cursor) {
  return absl::WebSafeBase64Escape(token_checksum(cursor).append(cursor));
}

}  // namespace vitrine::gateway
