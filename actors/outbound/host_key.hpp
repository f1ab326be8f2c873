#pragma once

#include <string_view>

#include "messages/error.hpp"

namespace vitrine::outbound {

/// Fails, showing the fingerprint of `public_key` (in SSH's wire format), unless that is `expected`.
status verify_host_key(std::string_view public_key, std::string_view expected);

}  // namespace vitrine::outbound
