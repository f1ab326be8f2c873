#include "actors/outbound/transfer.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <netinet/in.h>

#include "actors/outbound/failures.hpp"
#include "actors/outbound/host_key.hpp"

namespace vitrine::outbound {
namespace {

constexpr std::size_t max_kept_header_bytes = 1024;
constexpr std::chrono::seconds max_retry_after = std::chrono::days(365);
constexpr long receive_buffer_bytes = 64 * config::kib;

bool is_token(std::string_view text) {
  return !text.empty() &&
         std::ranges::all_of(text, [](char c) { return absl::ascii_isalnum(c) || c == '-' || c == '_'; });
}

/// A line break would let a value add a header, or an FTP command, of its own.
bool is_one_line(std::string_view text) {
  return std::ranges::none_of(text, [](char c) { return c == '\r' || c == '\n' || c == '\0'; });
}

status check_request(const request& what, const location& where) {
  if (!is_token(what.method) || (!where.is_http() && what.method != "GET"))
    return fail(errc::invalid, fmt::format("The method cannot be used with {}", where.scheme), "Use GET");
  const auto is_clean = [](const header& one) { return is_token(one.name) && is_one_line(one.value); };
  if (!std::ranges::all_of(what.headers, is_clean) ||
      !is_one_line(what.known.etag + what.known.last_modified))
    return fail(errc::invalid, "A header has a malformed name or a line break", "Correct the header");
  if (!is_one_line(what.username + what.password))
    return fail(errc::invalid, "`username` or `password` holds a line break", "Remove it");
  return check_host_key(what.host_key);
}

std::optional<ip_address> address_of(const curl_sockaddr& peer) {
  if (peer.family == AF_INET) {
    const auto& ipv4 = reinterpret_cast<const sockaddr_in&>(peer.addr).sin_addr;
    return from_ipv4(std::bit_cast<std::array<std::uint8_t, 4>>(ipv4));
  }
  if (peer.family == AF_INET6)
    return std::bit_cast<ip_address>(reinterpret_cast<const sockaddr_in6&>(peer.addr).sin6_addr);
  return std::nullopt;
}

template <class Value>
Value curl_info(CURL* handle, CURLINFO which) {
  Value value{};
  curl_easy_getinfo(handle, which, &value);
  return value;
}

long whole_seconds(std::uint64_t ms) {
  return static_cast<long>((ms + 999) / 1000);
}

/// 206 is left out: no range was asked for, so part of a file would pass for all of it.
bool is_success(long http_status) {
  return http_status / 100 == 2 && http_status != 206;
}

bool is_redirect(long http_status) {
  return (http_status >= 301 && http_status <= 303) || http_status == 307 || http_status == 308;
}

}  // namespace

transfer::transfer(const policy& rules, request what, body_sink sink)
    : rules_(rules), request_(std::move(what)), sink_(std::move(sink)) {}

template <class Value>
void transfer::set(CURLoption option, Value value) {
  options_accepted_ &= curl_easy_setopt(handle(), option, value) == CURLE_OK;
}

status transfer::start() {
  current_ = first_ = VITRINE_TRY(parse_location(request_.url));
  if (request_.username.empty())
    request_.username = first_.username;
  if (request_.password.empty())
    request_.password = first_.password;
  VITRINE_TRY(check_request(request_, first_));
  deadline_ = std::chrono::steady_clock::now() +
              request_.timeout.value_or(std::chrono::milliseconds(rules_.settings.fetch_timeout_ms));

  handle_.reset(curl_easy_init());
  set(CURLOPT_PROTOCOLS_STR, "http,https,ftp,sftp");
  // Nothing of the machine's is lent to a request: no proxy, .netrc, SSH key or agent.
  set(CURLOPT_PROXY, "");
  set(CURLOPT_NETRC, long{CURL_NETRC_IGNORED});
  set(CURLOPT_SSH_AUTH_TYPES, long{CURLSSH_AUTH_PASSWORD | CURLSSH_AUTH_KEYBOARD});
  if (!rules_.settings.ca_file.empty()) {
    set(CURLOPT_CAINFO, rules_.settings.ca_file.c_str());
    set(CURLOPT_CAPATH, nullptr);
  }
  set(CURLOPT_NOSIGNAL, 1L);
  // Lets a cancelled transfer leave its name lookup behind, rather than hold up the thread.
  set(CURLOPT_QUICK_EXIT, 1L);
  set_limits();
  set_callbacks();
  set_method();
  return prepare_hop();
}

void transfer::set_limits() {
  const auto& settings = rules_.settings;
  set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(settings.connect_timeout_ms));
  set(CURLOPT_LOW_SPEED_LIMIT, 1L);
  set(CURLOPT_LOW_SPEED_TIME, whole_seconds(settings.stall_timeout_ms));
  // libcurl blocks while it waits for an FTP server's last replies, so that wait must be short.
  set(CURLOPT_SERVER_RESPONSE_TIMEOUT, whole_seconds(settings.connect_timeout_ms));
  set(CURLOPT_BUFFERSIZE, receive_buffer_bytes);
  if (request_.method != "HEAD")
    set(CURLOPT_MAXFILESIZE_LARGE, static_cast<curl_off_t>(std::min<std::uint64_t>(
                                       request_.max_bytes, std::numeric_limits<curl_off_t>::max())));
}

void transfer::set_callbacks() {
  set(CURLOPT_OPENSOCKETDATA, this);
  set(
      CURLOPT_OPENSOCKETFUNCTION, +[](void* self, curlsocktype /*purpose*/, curl_sockaddr* peer) {
        return static_cast<transfer*>(self)->open_socket(*peer);
      });
  set(CURLOPT_WRITEDATA, this);
  set(
      CURLOPT_WRITEFUNCTION, +[](char* bytes, std::size_t /*one*/, std::size_t size, void* self) {
        return static_cast<transfer*>(self)->take({bytes, size}) ? size : CURL_WRITEFUNC_ERROR;
      });
  set(CURLOPT_SSH_HOSTKEYDATA, this);
  set(
      CURLOPT_SSH_HOSTKEYFUNCTION,
      +[](void* pointer, int /*type*/, const char* key, std::size_t size) -> int {
        auto& self = *static_cast<transfer*>(pointer);
        const auto verified = verify_host_key({key, size}, self.request_.host_key);
        if (!verified)
          self.hop_.objection = verified.error();
        return verified ? CURLKHMATCH_OK : CURLKHMATCH_MISMATCH;
      });
}

void transfer::set_method() {
  if (!first_.is_http()) {
    set(CURLOPT_FILETIME, 1L);
    set(CURLOPT_FTP_SKIP_PASV_IP, 1L);
    // A kept connection would skip the next request's login and host key check.
    set(CURLOPT_FRESH_CONNECT, 1L);
    set(CURLOPT_FORBID_REUSE, 1L);
    return;
  }
  set(CURLOPT_USERAGENT, "Vitrine");
  set(CURLOPT_ACCEPT_ENCODING, "");
  // Download links often set a cookie and then redirect. Cookies last for this transfer alone.
  set(CURLOPT_COOKIEFILE, "");
  if (request_.method == "HEAD") {
    set(CURLOPT_NOBODY, 1L);
  } else if (request_.method != "GET") {
    set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
    set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body.size()));
    set(CURLOPT_POSTFIELDS, request_.body.data());
  }
}

void transfer::set_headers(bool trusted) {
  curl_slist* lines = nullptr;
  const auto add = [&](std::string_view name, std::string_view value) {
    if (!value.empty())
      lines = curl_slist_append(lines, fmt::format("{}: {}", name, value).c_str());
  };
  add("If-None-Match", request_.known.etag);
  add("If-Modified-Since", request_.known.last_modified);
  if (trusted)
    for (const auto& [name, value] : request_.headers)
      add(name, value);
  set(CURLOPT_HTTPHEADER, lines);
  headers_.reset(lines);
}

status transfer::prepare_hop() {
  hop_ = {};
  const auto left =
      std::chrono::ceil<std::chrono::milliseconds>(deadline_ - std::chrono::steady_clock::now());
  set(CURLOPT_TIMEOUT_MS, std::max<long>(left.count(), 1));  // Zero would mean no limit.
  set(CURLOPT_URL, current_.url.c_str());

  const auto trusted = shares_secrets(first_, current_);
  const auto& username = trusted ? request_.username : current_.username;
  const auto& password = trusted ? request_.password : current_.password;
  const auto anonymous = username.empty() && password.empty();
  set(CURLOPT_USERNAME, anonymous ? nullptr : username.c_str());
  set(CURLOPT_PASSWORD, anonymous ? nullptr : password.c_str());
  set_headers(trusted);
  if (!options_accepted_)
    return fail(errc::internal, "libcurl refused an option", "Use libcurl 7.88 or later, built with libssh2");
  return {};
}

curl_socket_t transfer::open_socket(const curl_sockaddr& peer) {
  const auto address = address_of(peer);
  if (!address)
    return CURL_SOCKET_BAD;
  if (auto allowed = check_address(*address, rules_.allowed); !allowed) {
    hop_.guard_refusal = std::move(allowed.error());
    return CURL_SOCKET_BAD;
  }
  hop_.dialled = true;
  return ::socket(peer.family, peer.socktype | SOCK_CLOEXEC, peer.protocol);
}

bool transfer::take(std::string_view chunk) {
  if (hop_.body_bytes == 0) {
    if (current_.is_http() && !is_success(http_status()))
      return false;
    hop_.unchanged = !current_.is_http() && !request_.known.etag.empty() && request_.known == version();
    if (hop_.unchanged)
      return false;
  }
  hop_.body_bytes += chunk.size();
  if (hop_.body_bytes > request_.max_bytes) {
    hop_.objection = too_large();
    return false;
  }
  if (auto taken = sink_ && !chunk.empty() ? sink_(chunk) : status{}; !taken)
    hop_.sink_failure = std::move(taken.error());
  return !hop_.sink_failure;
}

std::optional<answer> transfer::finish_hop(CURLcode code) {
  answer given{.http_status = static_cast<int>(http_status())};
  const auto target = response_header("Location");
  if (is_redirect(given.http_status) && !target.empty() &&
      (request_.method == "GET" || request_.method == "HEAD")) {
    given.outcome = redirect_to(target);
    return given.outcome ? std::nullopt : std::optional(given);
  }
  given.not_modified = hop_.unchanged || (given.http_status == 304 && request_.known != validators{});
  if (given.not_modified) {
    given.version = request_.known;
    return given;
  }
  given.outcome = outcome(code);
  if (given.outcome) {
    given.version = version();
    given.content_type = response_header("Content-Type").substr(0, max_kept_header_bytes);
  }
  if (const std::chrono::seconds wait(curl_info<curl_off_t>(handle(), CURLINFO_RETRY_AFTER));
      wait.count() > 0)
    given.retry_after = std::min(wait, max_retry_after);
  return given;
}

status transfer::redirect_to(const std::string& target) {
  if (++redirects_ > rules_.settings.max_redirects)
    return failure({errc::invalid,
                    fmt::format("there were more than {} redirects", rules_.settings.max_redirects),
                    "Use the file's own URL"});
  current_ = VITRINE_TRY(follow_redirect(current_, target));
  return prepare_hop();
}

long transfer::http_status() const {
  return current_.is_http() ? curl_info<long>(handle(), CURLINFO_RESPONSE_CODE) : 0;
}

std::string transfer::response_header(const char* name) const {
  curl_header* found = nullptr;
  return curl_easy_header(handle(), name, 0, CURLH_HEADER, -1, &found) == CURLHE_OK ? found->value : "";
}

validators transfer::version() const {
  if (current_.is_http()) {
    const auto kept = [&](const char* name) {
      auto value = response_header(name);
      // They are stored as text, and sent back as headers.
      const auto fit =
          value.size() <= max_kept_header_bytes && std::ranges::all_of(value, absl::ascii_isprint);
      return fit ? value : std::string();
    };
    return {kept("ETag"), kept("Last-Modified")};
  }
  const auto size = curl_info<curl_off_t>(handle(), CURLINFO_CONTENT_LENGTH_DOWNLOAD_T);
  const auto modified = curl_info<curl_off_t>(handle(), CURLINFO_FILETIME_T);
  return size > 0 && modified > 0 ? validators{.etag = fmt::format("{}-{}", size, modified)} : validators{};
}

error transfer::too_large() const {
  return {errc::too_large, fmt::format("its answer is over the limit of {} bytes", request_.max_bytes),
          "Serve a smaller file, or raise the limit"};
}

status transfer::outcome(CURLcode code) const {
  if (hop_.sink_failure)
    return fail(*hop_.sink_failure);
  if (hop_.objection)
    return failure(*hop_.objection);
  // If a name also has addresses that are allowed, their failure is the one that matters.
  if (code != CURLE_OK && hop_.guard_refusal && !hop_.dialled)
    return failure(*hop_.guard_refusal);
  if (const auto answered = http_status(); answered >= 200 && !is_success(answered))
    return failure(explain_http_status(answered));
  if (code != CURLE_OK)
    return failure(code == CURLE_FILESIZE_EXCEEDED ? too_large() : explain_curl_code(code));
  if (current_.is_http() && !is_success(http_status()))
    return failure(explain_curl_code(CURLE_GOT_NOTHING));
  return {};
}

tl::unexpected<error> transfer::failure(error why) const {
  why.cause = fmt::format("The call to {} failed: {}", current_.shown(), why.cause);
  return fail(std::move(why));
}

}  // namespace vitrine::outbound
