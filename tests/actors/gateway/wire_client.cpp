#include "tests/actors/gateway/wire_client.hpp"

#include <array>
#include <csignal>
#include <memory>
#include <stdexcept>

#include <absl/strings/ascii.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace vitrine::test {

wire_client::wire_client(std::uint16_t port, const std::filesystem::path& trusted)
    : socket_(::socket(AF_INET, SOCK_STREAM, 0)) {
  // OpenSSL writes without MSG_NOSIGNAL.
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  const timeval patience{.tv_sec = 30};
  const int on = 1;
  ::setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
  ::setsockopt(socket_, IPPROTO_TCP, TCP_NODELAY, &on, sizeof on);
  const sockaddr_in address{
      .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  if (::connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0)
    throw std::runtime_error("cannot connect");
  if (trusted.empty())
    return;
  const std::unique_ptr<SSL_CTX, void (*)(SSL_CTX*)> context(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
  SSL_CTX_load_verify_file(context.get(), trusted.c_str());
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  tls_ = SSL_new(context.get());
  SSL_set_fd(tls_, socket_);
  if (SSL_connect(tls_) != 1)
    throw std::runtime_error("the TLS handshake failed");
}

wire_client::~wire_client() {
  SSL_free(tls_);
  ::close(socket_);
}

bool wire_client::send(std::string_view bytes) {
  const auto sent = tls_ != nullptr ? SSL_write(tls_, bytes.data(), static_cast<int>(bytes.size()))
                                    : ::send(socket_, bytes.data(), bytes.size(), 0);
  return std::cmp_equal(sent, bytes.size());
}

bool wire_client::fill() {
  std::array<char, 65536> buffer;
  errno = 0;
  const auto size = tls_ != nullptr ? SSL_read(tls_, buffer.data(), buffer.size())
                                    : ::recv(socket_, buffer.data(), buffer.size(), 0);
  if (size < 0 && errno == EAGAIN)
    throw std::runtime_error("the server fell silent");
  reset_ = reset_ || size < 0;
  if (size > 0)
    unread_.append(buffer.data(), size);
  return size > 0;
}

bool wire_client::take(std::size_t size, std::string& out) {
  while (unread_.size() < size && fill()) {
  }
  const bool enough = unread_.size() >= size;
  out.append(unread_, 0, size);
  unread_.erase(0, size);
  return enough;
}

std::string wire_client::take_line() {
  while (unread_.find("\r\n") == std::string::npos)
    if (!fill())
      return {};
  std::string line;
  take(unread_.find("\r\n"), line);
  unread_.erase(0, 2);
  return line;
}

bool wire_client::take_chunks(std::string& out) {
  for (auto line = take_line(); !line.empty(); line = take_line()) {
    const auto size = std::stoul(line, nullptr, 16);
    if (std::string end; !take(size, out) || !take(2, end) || end != "\r\n")
      return false;
    if (size == 0)
      return true;
  }
  return false;
}

wire_answer wire_client::receive(bool head_only) {
  const auto status_line = take_line();
  if (!status_line.starts_with("HTTP/1.1 "))
    return {};
  wire_answer answer{.status = std::stoi(status_line.substr(9))};
  for (auto line = take_line(); !line.empty(); line = take_line())
    answer.headers[absl::AsciiStrToLower(line.substr(0, line.find(':')))] = line.substr(line.find(':') + 2);
  if (head_only || answer.status == 100)
    answer.whole = true;
  else if (answer.headers.contains("content-length"))
    answer.whole = take(std::stoul(answer.headers["content-length"]), answer.body);
  else if (answer.headers.contains("transfer-encoding"))
    answer.whole = take_chunks(answer.body);
  else
    answer.whole = !take(std::string::npos, answer.body) && !reset_;
  return answer;
}

wire_answer wire_client::exchange(std::string_view request) {
  return send(request) ? receive() : wire_answer{};
}

bool wire_client::readable(int timeout_ms) const {
  pollfd watched{.fd = socket_, .events = POLLIN};
  return ::poll(&watched, 1, timeout_ms) > 0;
}

bool wire_client::ended() {
  return unread_.empty() && !fill();
}

void wire_client::stop_sending() const {
  ::shutdown(socket_, SHUT_WR);
}

void write_certificate(const std::filesystem::path& certificate, const std::filesystem::path& key) {
  const std::unique_ptr<EVP_PKEY, void (*)(EVP_PKEY*)> pair(EVP_EC_gen("P-256"), EVP_PKEY_free);
  const std::unique_ptr<X509, void (*)(X509*)> signed_key(X509_new(), X509_free);
  auto* name = X509_get_subject_name(signed_key.get());
  X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC, reinterpret_cast<const unsigned char*>("localhost"),
                             -1, -1, 0);
  X509_set_issuer_name(signed_key.get(), name);
  X509_gmtime_adj(X509_getm_notBefore(signed_key.get()), -3600);
  X509_gmtime_adj(X509_getm_notAfter(signed_key.get()), 3600);
  X509_set_pubkey(signed_key.get(), pair.get());
  X509_sign(signed_key.get(), pair.get(), EVP_sha256());
  using pem_file = std::unique_ptr<BIO, void (*)(BIO*)>;
  PEM_write_bio_X509(pem_file(BIO_new_file(certificate.c_str(), "w"), BIO_free_all).get(), signed_key.get());
  PEM_write_bio_PrivateKey(pem_file(BIO_new_file(key.c_str(), "w"), BIO_free_all).get(), pair.get(), nullptr,
                           nullptr, 0, nullptr, nullptr);
}

}  // namespace vitrine::test
