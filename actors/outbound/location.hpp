#pragma once

#include <string>
#include <string_view>

#include "messages/error.hpp"

namespace vitrine::outbound {

/// A URL that the client can fetch, taken apart by the parser that will connect to it.
struct location {
  /// The whole URL but for its user and password.
  std::string url{};
  std::string scheme{};
  /// In lower case.
  std::string host{};
  /// The scheme's own if the URL names none.
  std::string port{};
  std::string username{};
  std::string password{};

  bool is_http() const { return scheme == "http" || scheme == "https"; }

  /// The only part that may be shown or logged.
  std::string shown() const { return scheme + "://" + host; }
};

result<location> parse_location(std::string_view url);

/// Where a Location header leads from `base`. Fails unless that is http or https.
result<location> follow_redirect(const location& base, std::string_view target);

/// Whether secrets meant for `first` may go to `next`: the same origin, or its upgrade to https.
bool shares_secrets(const location& first, const location& next);

}  // namespace vitrine::outbound
