#include "actors/outbound/location.hpp"

#include <initializer_list>
#include <memory>

#include <absl/strings/ascii.h>
#include <curl/curl.h>
#include <fmt/format.h>

#include "actors/outbound/client.hpp"

namespace vitrine::outbound {
namespace {

constexpr std::size_t max_url_bytes = 16 * config::kib;

std::string url_part(CURLU* url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  if (curl_url_get(url, part, &text, flags) != CURLUE_OK)
    return {};
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text;
}

tl::unexpected<error> bad_url(std::string_view why) {
  return fail(errc::invalid, fmt::format("The URL cannot be used: {}", why),
              "Write it as https://shop.example/feed.xml, beginning with http, https, ftp or sftp");
}

/// Reads each of `steps` relative to the one before.
result<location> resolve(std::initializer_list<std::string_view> steps) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> owner(curl_url(), curl_url_cleanup);
  auto* url = owner.get();
  for (const auto step : steps) {
    if (step.size() > max_url_bytes)
      return bad_url(fmt::format("it is longer than {} bytes", max_url_bytes));
    if (step.find('\0') != std::string_view::npos)
      return bad_url("it holds a zero byte");
    const auto code =
        curl_url_set(url, CURLUPART_URL, std::string(step).c_str(), CURLU_ALLOW_SPACE | CURLU_URLENCODE);
    if (code != CURLUE_OK)
      return bad_url(curl_url_strerror(code));
  }
  location found{.scheme = url_part(url, CURLUPART_SCHEME),
                 .host = absl::AsciiStrToLower(url_part(url, CURLUPART_HOST, CURLU_URLDECODE)),
                 .port = url_part(url, CURLUPART_PORT, CURLU_DEFAULT_PORT),
                 .username = url_part(url, CURLUPART_USER, CURLU_URLDECODE),
                 .password = url_part(url, CURLUPART_PASSWORD, CURLU_URLDECODE)};
  if (!found.is_http() && found.scheme != "ftp" && found.scheme != "sftp")
    return bad_url(fmt::format("its scheme is {}", found.scheme));
  if (!found.is_http() && url_part(url, CURLUPART_PATH).ends_with('/'))
    return fail(errc::invalid, "The URL names a folder", "Add the name of the file to fetch");
  curl_url_set(url, CURLUPART_USER, nullptr, 0);
  curl_url_set(url, CURLUPART_PASSWORD, nullptr, 0);
  found.url = url_part(url, CURLUPART_URL);
  return found;
}

}  // namespace

result<location> parse_location(std::string_view url) {
  const auto trimmed = absl::StripAsciiWhitespace({url.data(), url.size()});
  return resolve({{trimmed.data(), trimmed.size()}});
}

result<location> follow_redirect(const location& base, std::string_view target) {
  auto next = resolve({base.url, target});
  if (!next || !next->is_http())
    return fail(errc::invalid, base.shown() + " redirects to something that is not an http or https URL",
                "Use the file's own URL");
  return next;
}

bool shares_secrets(const location& first, const location& next) {
  const auto same = first.scheme == next.scheme && first.port == next.port;
  const auto upgraded =
      first.scheme == "http" && first.port == "80" && next.scheme == "https" && next.port == "443";
  return first.host == next.host && (same || upgraded);
}

status check_url(std::string_view url) {
  VITRINE_TRY(parse_location(url));
  return {};
}

std::string safe_url(std::string_view url) {
  const auto parsed = parse_location(url);
  return parsed ? parsed->shown() : std::string();
}

}  // namespace vitrine::outbound
