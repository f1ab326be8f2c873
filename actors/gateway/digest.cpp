#include "actors/gateway/digest.hpp"

#include <stdexcept>

#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <xxhash.h>

namespace vitrine::gateway {

std::string sha256(std::string_view bytes) {
  // The one-shot call looks the algorithm up under a lock each time, and every request needs a digest.
  static const EVP_MD* const algorithm = EVP_MD_fetch(nullptr, "SHA256", nullptr);
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  if (EVP_Digest(bytes.data(), bytes.size(), reinterpret_cast<unsigned char*>(digest.data()), nullptr,
                 algorithm, nullptr) != 1)
    throw std::runtime_error("OpenSSL cannot compute SHA-256");
  return digest;
}

bool same_digest(std::string_view left, std::string_view right) {
  return left.size() == right.size() && CRYPTO_memcmp(left.data(), right.data(), left.size()) == 0;
}

fingerprinter::fingerprinter(std::string_view secret, std::string_view method, std::string_view target)
    : head_digest_(sha256(fmt::format("{}\n{}\n{}", secret, method, target))),
      body_(XXH3_createState(), XXH3_freeState) {
  XXH3_128bits_reset(body_.get());
}

void fingerprinter::add_body(std::string_view bytes) {
  XXH3_128bits_update(body_.get(), bytes.data(), bytes.size());
}

std::string fingerprinter::finish() const {
  const auto body = XXH3_128bits_digest(body_.get());
  return absl::BytesToHexString(
      sha256(fmt::format("{}{}.{}", head_digest_, body.high64, body.low64)).substr(0, 16));
}

}  // namespace vitrine::gateway
