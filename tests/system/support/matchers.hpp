#pragma once

#include <gmock/gmock.h>

#include "tests/system/support/api_client.hpp"

namespace vitrine::test {

inline void PrintTo(const json_text& text, std::ostream* out) {  // NOLINT(readability-identifier-naming)
  *out << text.body;
}

/// Matches JSON that has all of `expected`. See `json_text::differences_from`.
MATCHER_P(has_json, expected, "") {
  const auto differences = arg.differences_from(expected);
  *result_listener << '\n' << differences;
  return differences.empty();
}

/// Matches a problem with this status, whose detail has `mention`.
MATCHER_P2(is_refusal, status, mention, "") {
  return arg.status == status && arg.content_type == "application/problem+json" &&
         arg["/detail"].find(mention) != std::string::npos;
}

}  // namespace vitrine::test
