#pragma once

#include "messages/error.hpp"

// What went wrong, in words that may be shown. libcurl's own messages quote paths, so they are never used.
// Each cause continues "The call to https://shop.example failed: ".

namespace vitrine::outbound {

/// For an HTTP status that is neither a success nor a redirect to follow.
error explain_http_status(long http_status);

/// For a `CURLcode` other than success.
error explain_curl_code(int curl_code);

}  // namespace vitrine::outbound
