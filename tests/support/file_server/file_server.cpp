#include "tests/support/file_server/file_server.hpp"

#include <sstream>
#include <system_error>

#include <absl/strings/ascii.h>
#include <arpa/inet.h>
#include <fmt/format.h>
#include <sys/socket.h>
#include <unistd.h>

namespace vitrine::test {
namespace {

bool receive_more(int socket, std::string& bytes) {
  char buffer[16384];
  const auto size = ::recv(socket, buffer, sizeof buffer, 0);
  if (size > 0)
    bytes.append(buffer, size);
  return size > 0;
}

std::optional<file_server::request> receive_request(int socket) {
  std::string bytes;
  while (bytes.find("\r\n\r\n") == std::string::npos)
    if (!receive_more(socket, bytes))
      return std::nullopt;
  const auto head_bytes = bytes.find("\r\n\r\n") + 4;
  std::istringstream head(bytes.substr(0, head_bytes));
  file_server::request asked{.body = bytes.substr(head_bytes)};
  std::string line;
  std::getline(head >> asked.method >> asked.target, line);
  while (std::getline(head, line) && line != "\r") {
    const auto colon = line.find(':');
    asked.headers[absl::AsciiStrToLower(line.substr(0, colon))] =
        std::string(absl::StripAsciiWhitespace(line.substr(colon + 1)));
  }
  while (asked.body.size() < std::stoul("0" + asked.header("content-length")))
    if (!receive_more(socket, asked.body))
      return std::nullopt;
  return asked;
}

std::string wire_form(const file_server::reply& given, bool with_body) {
  auto text = fmt::format("HTTP/1.1 {} Scripted\r\nConnection: close\r\n", given.status);
  for (const auto& [name, value] : given.headers)
    text += fmt::format("{}: {}\r\n", name, value);
  text += given.chunked ? "Transfer-Encoding: chunked\r\n\r\n"
                        : fmt::format("Content-Length: {}\r\n\r\n", given.body.size());
  const auto body =
      given.chunked ? fmt::format("{:x}\r\n{}\r\n0\r\n\r\n", given.body.size(), given.body) : given.body;
  return text.append(body, 0, with_body ? given.cut_after.value_or(std::string::npos) : 0);
}

}  // namespace

file_server::file_server(std::string address)
    : address_(std::move(address)), listener_(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  sockaddr_in local{.sin_family = AF_INET, .sin_addr = {::inet_addr(address_.c_str())}};
  socklen_t size = sizeof local;
  auto* generic = reinterpret_cast<sockaddr*>(&local);
  if (::bind(listener_, generic, size) != 0 || ::listen(listener_, SOMAXCONN) != 0 ||
      ::getsockname(listener_, generic, &size) != 0)
    throw std::system_error(errno, std::generic_category(), "cannot listen on " + address_);
  port_ = ntohs(local.sin_port);
  acceptor_ = std::thread([this] { accept_connections(); });
}

file_server::~file_server() {
  ::shutdown(listener_, SHUT_RDWR);
  acceptor_.join();
  stop_.set_value();
  for (const auto socket : sockets_)
    ::shutdown(socket, SHUT_RDWR);
  conversations_.clear();
  for (const auto socket : sockets_)
    ::close(socket);
  ::close(listener_);
}

void file_server::on(const std::string& path, handler answer) {
  const std::lock_guard lock(mutex_);
  handlers_[path] = std::move(answer);
}

void file_server::serve(const std::string& path, reply fixed) {
  on(path, [fixed = std::move(fixed)](const request& /*asked*/) { return fixed; });
}

void file_server::serve_file(const std::string& path, std::string bytes) {
  auto etag = fmt::format("\"{:x}\"", std::hash<std::string>{}(bytes));
  on(path, [bytes = std::move(bytes), etag = std::move(etag)](const request& asked) {
    return asked.header("if-none-match") == etag ? reply{.status = 304, .headers = {{"ETag", etag}}}
                                                 : reply{.headers = {{"ETag", etag}}, .body = bytes};
  });
}

std::string file_server::url(std::string_view target) const {
  return fmt::format("http://{}:{}{}", address_, port_, target);
}

std::vector<file_server::request> file_server::requests() const {
  const std::lock_guard lock(mutex_);
  return requests_;
}

std::size_t file_server::connections() const {
  const std::lock_guard lock(mutex_);
  return sockets_.size();
}

void file_server::accept_connections() {
  for (int socket = 0; (socket = ::accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
    const std::lock_guard lock(mutex_);
    sockets_.push_back(socket);
    conversations_.emplace_back([this, socket] { converse(socket); });
  }
}

void file_server::converse(int socket) {
  if (const auto asked = receive_request(socket)) {
    std::unique_lock lock(mutex_);
    requests_.push_back(*asked);
    const auto answer = handlers_[asked->target.substr(0, asked->target.find('?'))];
    lock.unlock();
    const auto given = answer ? answer(*asked) : reply{.status = 404};
    const auto bytes = wire_form(given, asked->method != "HEAD");
    ::send(socket, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (given.hang)
      stopped_.wait();
  }
  ::shutdown(socket, SHUT_WR);
}

}  // namespace vitrine::test
