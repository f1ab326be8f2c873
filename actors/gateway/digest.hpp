#pragma once

#include <memory>
#include <string>
#include <string_view>

struct XXH3_state_s;

namespace vitrine::gateway {

std::string sha256(std::string_view bytes);

/// Takes the same time wherever the two differ.
bool same_digest(std::string_view left, std::string_view right);

/// Works out `call::fingerprint`. The caller's secret goes into it, so a password in a body cannot be guessed
/// from a fingerprint in the log.
class fingerprinter {
 public:
  fingerprinter(std::string_view secret, std::string_view method, std::string_view target);

  void add_body(std::string_view bytes);
  std::string finish() const;

 private:
  std::string head_digest_;
  std::shared_ptr<XXH3_state_s> body_;
};

}  // namespace vitrine::gateway
