#pragma once

#include <cstddef>
#include <functional>
#include <future>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

namespace vitrine::test {

/// A scriptable HTTP/1.1 server on a free loopback port, which can also misbehave. Safe to use from any
/// thread.
class file_server {
 public:
  struct request {
    std::string method{};
    /// With its query.
    std::string target{};
    /// Names are in lower case.
    std::map<std::string, std::string> headers{};
    std::string body{};

    /// Empty if absent.
    std::string header(const std::string& name) const {
      return headers.contains(name) ? headers.at(name) : "";
    }
  };

  struct reply {
    int status = 200;
    std::map<std::string, std::string> headers{};
    std::string body{};
    /// Sends the body in chunked encoding, so that its length is not announced.
    bool chunked = false;
    /// Sends only this many bytes of the body.
    std::optional<std::size_t> cut_after{};
    /// Holds the connection open, after what was sent, for as long as the server lives.
    bool hang = false;
  };

  /// Runs on the connection's own thread.
  using handler = std::function<reply(const request&)>;

  /// `address` is any of 127.0.0.0/8.
  explicit file_server(std::string address = "127.0.0.1");
  ~file_server();
  file_server(const file_server&) = delete;
  file_server& operator=(const file_server&) = delete;

  /// Each of these replaces what `path` answered before, whatever the query. Other paths answer 404.
  void on(const std::string& path, handler answer);
  void serve(const std::string& path, reply fixed);
  /// With an ETag, and 304 for a request that names it.
  void serve_file(const std::string& path, std::string bytes);

  int port() const { return port_; }
  std::string url(std::string_view target) const;

  /// Oldest first. A request is listed before it is answered.
  std::vector<request> requests() const;
  std::size_t connections() const;

 private:
  void accept_connections();
  void converse(int socket);

  std::string address_;
  int listener_ = -1;
  int port_ = 0;
  std::promise<void> stop_;
  std::shared_future<void> stopped_ = stop_.get_future();
  mutable std::mutex mutex_;
  std::map<std::string, handler> handlers_;
  std::vector<request> requests_;
  std::vector<int> sockets_;
  std::vector<std::jthread> conversations_;
  std::thread acceptor_;
};

}  // namespace vitrine::test
