#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <curl/curl.h>

#include "actors/outbound/client.hpp"
#include "actors/outbound/guard.hpp"
#include "actors/outbound/location.hpp"

// Private to this folder.

namespace vitrine::outbound {

/// What holds for every transfer of a client.
struct policy {
  config::outbound_settings settings{};
  std::vector<network> allowed{};
};

/// One request, from its first connection to its answer. It follows redirects itself, a hop at a time, so
/// that it decides what each server is told.
class transfer {
 public:
  /// `rules` must outlive this.
  transfer(const policy& rules, request what, body_sink sink);
  transfer(const transfer&) = delete;
  transfer& operator=(const transfer&) = delete;

  /// Checks the request and makes `handle` ready to run.
  status start();

  CURL* handle() const { return handle_.get(); }

  /// Takes the end of a hop. No answer means that `handle` is ready to run the next.
  std::optional<answer> finish_hop(CURLcode code);

 private:
  /// What the callbacks learned during one hop.
  struct findings {
    bool dialled = false;
    bool unchanged = false;
    std::uint64_t body_bytes = 0;
    /// Why the guard refused an address, or why the host key or the size would not do.
    std::optional<error> guard_refusal{};
    std::optional<error> objection{};
    std::optional<error> sink_failure{};
  };

  template <class Value>
  void set(CURLoption option, Value value);
  void set_limits();
  void set_callbacks();
  void set_method();
  void set_headers(bool trusted);
  status prepare_hop();
  status redirect_to(const std::string& target);

  curl_socket_t open_socket(const curl_sockaddr& peer);
  bool take(std::string_view chunk);

  long http_status() const;
  std::string response_header(const char* name) const;
  validators version() const;
  error too_large() const;
  status outcome(CURLcode code) const;
  tl::unexpected<error> failure(error why) const;

  const policy& rules_;
  request request_;
  body_sink sink_;
  location first_;
  location current_;
  std::uint64_t redirects_ = 0;
  std::chrono::steady_clock::time_point deadline_;
  findings hop_;
  bool options_accepted_ = true;
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, curl_slist_free_all};
  // Last, because closing it may still use the members above.
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> handle_{nullptr, curl_easy_cleanup};
};

}  // namespace vitrine::outbound
