#include "cluster/store/sealer.hpp"

#include <stdexcept>

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

namespace vitrine::cluster {
namespace {

constexpr std::size_t key_bytes = 32;
constexpr std::size_t nonce_bytes = 12;
constexpr std::size_t tag_bytes = 16;

const unsigned char* octets(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

unsigned char* octets(std::string& bytes) {
  return reinterpret_cast<unsigned char*>(bytes.data());
}

/// Encrypts or decrypts `text` in place, and writes or checks `tag`.
bool run_gcm(bool encrypt, std::string_view key, std::string_view nonce, std::string& text,
             std::string& tag) {
  const std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context(EVP_CIPHER_CTX_new(),
                                                                                EVP_CIPHER_CTX_free);
  auto* gcm = context.get();
  int size = 0;
  return EVP_CipherInit_ex(gcm, EVP_aes_256_gcm(), nullptr, octets(key), octets(nonce), encrypt ? 1 : 0) ==
             1 &&
         EVP_CipherUpdate(gcm, octets(text), &size, octets(text), static_cast<int>(text.size())) == 1 &&
         (encrypt || EVP_CIPHER_CTX_ctrl(gcm, EVP_CTRL_GCM_SET_TAG, tag_bytes, tag.data()) == 1) &&
         EVP_CipherFinal_ex(gcm, octets(text) + size, &size) == 1 &&
         (!encrypt || EVP_CIPHER_CTX_ctrl(gcm, EVP_CTRL_GCM_GET_TAG, tag_bytes, tag.data()) == 1);
}

}  // namespace

result<sealer> sealer::open(disk& disk, const std::filesystem::path& path) {
  auto text = read_whole(disk, path);
  if (!text && text.error().code == errc::not_found) {
    text = absl::BytesToHexString(random_bytes(key_bytes)) + "\n";
    VITRINE_TRY(write_whole(disk, path, *text));
  }
  auto hex = VITRINE_TRY(std::move(text));
  absl::StripAsciiWhitespace(&hex);
  if (hex.size() != 2 * key_bytes || !std::ranges::all_of(hex, absl::ascii_isxdigit))
    return fail(errc::corrupt, path.string() + " does not hold 64 hexadecimal digits",
                "Restore it from a backup, or remove it and set every feed's URL and password again");
  return sealer(absl::HexStringToBytes(hex));
}

std::string sealer::seal(std::string_view purpose, std::string_view secret) const {
  const auto nonce = random_bytes(nonce_bytes);
  std::string text(secret);
  std::string tag(tag_bytes, '\0');
  if (!run_gcm(true, derive("seal", purpose), nonce, text, tag))
    throw std::runtime_error("OpenSSL cannot encrypt with AES-256-GCM");
  return nonce + tag + text;
}

result<std::string> sealer::unseal(std::string_view purpose, std::string_view sealed) const {
  if (sealed.size() >= nonce_bytes + tag_bytes) {
    std::string tag(sealed.substr(nonce_bytes, tag_bytes));
    std::string text(sealed.substr(nonce_bytes + tag_bytes));
    if (run_gcm(false, derive("seal", purpose), sealed.substr(0, nonce_bytes), text, tag))
      return text;
  }
  return fail(errc::conflict, "A secret was sealed under another key than this data folder's",
              "Copy seal.key from the original folder, or set the secret again");
}

std::string sealer::derive(std::string_view purpose, std::string_view input) const {
  auto message = std::string(purpose) + '\0' + std::string(input);
  std::string mac(key_bytes, '\0');
  if (HMAC(EVP_sha256(), key_.data(), static_cast<int>(key_.size()), octets(message), message.size(),
           octets(mac), nullptr) == nullptr)
    throw std::runtime_error("OpenSSL cannot compute HMAC-SHA-256");
  return mac;
}

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  if (RAND_bytes(octets(bytes), static_cast<int>(count)) != 1)
    throw std::runtime_error("OpenSSL has no source of randomness");
  return bytes;
}

}  // namespace vitrine::cluster
