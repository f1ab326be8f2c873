#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>
#include <string_view>

#include <openssl/types.h>

namespace vitrine::test {

struct wire_answer {
  /// Zero if the connection ended first.
  int status = 0;
  /// Names are in lower case.
  std::map<std::string, std::string> headers{};
  std::string body{};
  /// The body arrived up to its stated end.
  bool whole = false;
};

/// Sends exact bytes to a server on loopback, which no HTTP library would let a test do.
class wire_client {
 public:
  /// With `trusted`, speaks TLS and accepts only that certificate.
  explicit wire_client(std::uint16_t port, const std::filesystem::path& trusted = {});
  ~wire_client();
  wire_client(const wire_client&) = delete;
  wire_client& operator=(const wire_client&) = delete;

  /// False if the server would not take it all.
  bool send(std::string_view bytes);
  wire_answer receive(bool head_only = false);
  wire_answer exchange(std::string_view request);

  /// Whether the server sends something within `timeout_ms`.
  bool readable(int timeout_ms) const;
  /// Waits, and says whether the server ended the connection without sending more.
  bool ended();
  void stop_sending() const;

 private:
  bool fill();
  std::string take_line();
  bool take(std::size_t size, std::string& out);
  bool take_chunks(std::string& out);

  int socket_;
  SSL* tls_ = nullptr;
  std::string unread_;
  bool reset_ = false;
};

/// Writes a self-signed certificate and its key as PEM.
void write_certificate(const std::filesystem::path& certificate, const std::filesystem::path& key);

}  // namespace vitrine::test
