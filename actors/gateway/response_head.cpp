#include "actors/gateway/response_head.hpp"

#include <algorithm>
#include <iterator>

#include <absl/strings/ascii.h>
#include <absl/time/time.h>
#include <fmt/format.h>

#include "actors/gateway/request_parser.hpp"

namespace vitrine::gateway {
namespace {

const std::string& http_date(instant time) {
  thread_local std::chrono::sys_seconds formatted_for;
  thread_local std::string text;
  if (const auto second = std::chrono::floor<std::chrono::seconds>(time);
      text.empty() || second != formatted_for) {
    formatted_for = second;
    text = absl::FormatTime("%a, %d %b %Y %H:%M:%S GMT", absl::FromChrono(second), absl::UTCTimeZone());
  }
  return text;
}

void append_header(std::string& head, std::string_view name, std::string_view value) {
  const auto start = static_cast<std::ptrdiff_t>(head.size());
  head.append(name).append(": ").append(value);
  std::replace_if(head.begin() + start, head.end(), absl::ascii_iscntrl, ' ');
  head += "\r\n";
}

}  // namespace

bool has_body(int status) {
  return status != 204 && status != 304;
}

std::string response_head(const response& answer, const call& request, framing frame) {
  auto head = fmt::format(
      "HTTP/1.1 {} {}\r\nDate: {}\r\nX-Request-Id: {}\r\nX-Content-Type-Options: nosniff\r\n", answer.status,
      reason_phrase(answer.status), http_date(request.arrived), request.request_id);
  if (!answer.content_type.empty())
    append_header(head, "Content-Type", answer.content_type);
  for (const auto& [name, value] : answer.headers)
    append_header(head, name, value);
  if (has_body(answer.status) && !answer.stream)
    append_header(head, "Content-Length", fmt::to_string(answer.body.size()));
  else if (has_body(answer.status) && !frame.http_1_0)
    append_header(head, "Transfer-Encoding", "chunked");
  if (!frame.keep_alive || frame.http_1_0)
    append_header(head, "Connection", frame.keep_alive ? "keep-alive" : "close");
  return head.append("\r\n");
}

}  // namespace vitrine::gateway
