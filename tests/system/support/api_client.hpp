#pragma once

#include <ostream>

#include "tests/system/support/json_text.hpp"

namespace vitrine::test {

struct http_answer : json_text {
  long status = 0;
  std::string content_type{};

  /// This answer. Any status but 2xx fails the test.
  http_answer ok() const;

  friend std::ostream& operator<<(std::ostream& out, const http_answer& answer) {
    return out << answer.status << ' ' << answer.body;
  }
};

/// Calls one node with one key. A call that gets no answer fails the test.
struct api_client {
  std::string url{};
  std::string key{};
  /// Whole lines, such as "Idempotency-Key: 1".
  std::vector<std::string> headers{};

  http_answer call(const std::string& method, const std::string& target, std::string_view body = {}) const;

  http_answer get(const std::string& target) const { return call("GET", target); }
  http_answer put(const std::string& target, std::string_view body = "{}") const {
    return call("PUT", target, body);
  }
  http_answer post(const std::string& target, std::string_view body = {}) const {
    return call("POST", target, body);
  }
  http_answer patch(const std::string& target, std::string_view body) const {
    return call("PATCH", target, body);
  }
  http_answer remove(const std::string& target) const { return call("DELETE", target); }

  api_client with_header(std::string line) const;

  /// Makes a key from the body of a POST /v1/keys, and returns its client.
  api_client with_new_key(std::string_view request) const;
};

}  // namespace vitrine::test
