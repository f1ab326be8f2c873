#include "actors/outbound/failures.hpp"

#include <curl/curl.h>
#include <fmt/format.h>

namespace vitrine::outbound {
namespace {

constexpr auto check_credentials = "Check `username` and `password`";
constexpr auto check_the_url = "Check the URL";
constexpr auto try_later = "Try again later";

}  // namespace

error explain_http_status(long http_status) {
  auto cause = fmt::format("it answered with HTTP status {}", http_status);
  if (http_status == 408 || http_status == 425 || http_status == 429 || http_status >= 500)
    return {errc::unavailable, std::move(cause), try_later};
  if (http_status == 401 || http_status == 403)
    return {errc::forbidden, std::move(cause), check_credentials};
  if (http_status == 404 || http_status == 410)
    return {errc::not_found, std::move(cause), check_the_url};
  return {errc::invalid, std::move(cause), check_the_url};
}

error explain_curl_code(int curl_code) {
  switch (const auto code = static_cast<CURLcode>(curl_code)) {
    case CURLE_COULDNT_RESOLVE_HOST:
      return {errc::unavailable, "its name was not found", check_the_url};
    case CURLE_COULDNT_CONNECT:
      return {errc::unavailable, "it took no connection", "Check the port, and that the server is up"};
    case CURLE_OPERATION_TIMEDOUT:
      return {errc::unavailable, "it took too long", try_later};
    case CURLE_PARTIAL_FILE:
    case CURLE_RECV_ERROR:
    case CURLE_GOT_NOTHING:
    case CURLE_HTTP2_STREAM:
      return {errc::unavailable, "its answer was cut short", try_later};
    case CURLE_LOGIN_DENIED:
      return {errc::forbidden, "it refused the login", check_credentials};
    case CURLE_REMOTE_ACCESS_DENIED:
      return {errc::forbidden, "it refused access to the file or its folder",
              "Check the path, and that the user may read it"};
    case CURLE_REMOTE_FILE_NOT_FOUND:
      return {errc::not_found, "it has no such file",
              "Check the path. In an sftp URL, a path in the user's home folder begins with /~/"};
    case CURLE_PEER_FAILED_VERIFICATION:
      return {errc::forbidden, "its certificate is expired, for another name, or from an unknown authority",
              "Renew the certificate, or name its authority in `outbound.ca_file`"};
    case CURLE_SSL_CACERT_BADFILE:
      return {errc::invalid, "the certificate authorities cannot be read",
              "Set `outbound.ca_file` to a PEM file, or install ca-certificates"};
    case CURLE_BAD_CONTENT_ENCODING:
      return {errc::invalid, "its answer does not match its Content-Encoding",
              "Correct the server's headers"};
    case CURLE_UNSUPPORTED_PROTOCOL:
    case CURLE_URL_MALFORMAT:
      return {errc::invalid, "it does not speak the URL's protocol, or the path is malformed", check_the_url};
    default:
      return {errc::unavailable, fmt::format("the transfer failed ({})", curl_easy_strerror(code)),
              try_later};
  }
}

}  // namespace vitrine::outbound
