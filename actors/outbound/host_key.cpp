#include "actors/outbound/host_key.hpp"

#include <array>
#include <string>

#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <openssl/sha.h>

#include "actors/outbound/client.hpp"

namespace vitrine::outbound {
namespace {

constexpr std::string_view fingerprint_prefix = "SHA256:";

std::string_view without_padding(std::string_view base64) {
  return base64.substr(0, base64.find_last_not_of('=') + 1);
}

/// As `ssh-keygen -l` prints it.
std::string fingerprint(std::string_view public_key) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(public_key.data()), public_key.size(), digest.data());
  const auto base64 = absl::Base64Escape({reinterpret_cast<const char*>(digest.data()), digest.size()});
  return fmt::format("{}{}", fingerprint_prefix, without_padding(base64));
}

}  // namespace

status check_host_key(std::string_view host_key) {
  std::string digest;
  if (host_key.empty() ||
      (host_key.starts_with(fingerprint_prefix) &&
       absl::Base64Unescape(std::string(host_key.substr(fingerprint_prefix.size())), &digest) &&
       digest.size() == SHA256_DIGEST_LENGTH))
    return {};
  return fail(errc::invalid, "`host_key` is not a SHA256 fingerprint",
              "Write it as `ssh-keygen -l` prints it, or leave it out and the first fetch will show it");
}

status verify_host_key(std::string_view public_key, std::string_view expected) {
  const auto shown = fingerprint(public_key);
  if (shown == without_padding(expected))
    return {};
  return fail(
      errc::forbidden,
      fmt::format("its key is {}, {}", shown,
                  expected.empty() ? "and no `host_key` is set" : "which is not the one in `host_key`"),
      "Check that key with the server's owner, then set `host_key` to it");
}

}  // namespace vitrine::outbound
