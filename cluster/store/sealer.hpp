#pragma once

#include <string>
#include <string_view>

#include "cluster/platform/disk.hpp"

namespace vitrine::cluster {

/// Encrypts secrets before they are logged, under a key that is kept outside the log.
class sealer {
 public:
  /// Reads the key at `path`, making one if there is none.
  static result<sealer> open(disk& disk, const std::filesystem::path& path);

  explicit sealer(std::string key) : key_(std::move(key)) {}

  /// AES-256-GCM. The result opens only for the same `purpose`, so it cannot be moved to another record.
  std::string seal(std::string_view purpose, std::string_view secret) const;

  result<std::string> unseal(std::string_view purpose, std::string_view sealed) const;

  /// 32 bytes that only a holder of the key can compute from `input` (HMAC-SHA-256).
  std::string derive(std::string_view purpose, std::string_view input) const;

 private:
  std::string key_;
};

/// From the system's cryptographic source.
std::string random_bytes(std::size_t count);

}  // namespace vitrine::cluster
