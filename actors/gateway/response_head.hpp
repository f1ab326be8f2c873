#pragma once

#include <string>

#include "actors/gateway/response.hpp"

namespace vitrine::gateway {

/// How the client is to find the end of an answer, and of the connection.
struct framing {
  /// It knows no chunks, so a streamed body ends with the connection.
  bool http_1_0 = false;
  bool keep_alive = false;
};

bool has_body(int status);

/// The status line and headers, with the empty line after them. No header can start another, whatever it
/// holds.
std::string response_head(const response& answer, const call& request, framing frame);

}  // namespace vitrine::gateway
