#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <optional>

#include "actors/gateway/digest.hpp"
#include "actors/gateway/quota.hpp"
#include "actors/gateway/request_log.hpp"
#include "actors/gateway/request_parser.hpp"
#include "actors/gateway/route_table.hpp"
#include "actors/gateway/server.hpp"

namespace vitrine::gateway {

/// One request from its headers to its answer, with the share of the node's limits that it holds.
struct visit {
  std::shared_ptr<call> request = std::make_shared<call>();
  std::chrono::steady_clock::time_point started = std::chrono::steady_clock::now();
  const route* served = nullptr;
  /// If set, the answer, and the body is not wanted.
  std::optional<response> refusal{};
  std::uint64_t max_body_bytes = 0;
  std::optional<fingerprinter> fingerprint{};
  quota::ticket call_slot{};
  /// A place among the uploads, or the memory for a body.
  quota::ticket body_room{};

  /// Fails once a body is past the route's limit.
  status check_body_size(std::uint64_t bytes) const;
};

/// For a body on a route that takes none.
error unwanted_body();

/// Everything that is decided from a request's headers: its route, its key, and whether there is room for it.
/// It knows nothing of sockets, and any thread may use it.
class front_desk {
 public:
  front_desk(const config::http_settings& settings, services uses, route_table routes);

  /// `surplus` says that the request came on a connection past the limit.
  visit receive(request_head head, bool surplus);

  /// For bytes that never became a request.
  visit turn_away(response refusal);

  void record(const visit& guest, const response& answer);

  void close() { closed_ = true; }
  bool closed() const { return closed_; }

  quota& calls() { return calls_; }
  quota& uploads() { return uploads_; }

 private:
  visit begin_visit();
  status check(visit& guest, named_values headers, bool surplus);
  status admit(visit& guest, bool surplus);

  const config::http_settings& settings_;
  const services uses_;
  const route_table routes_;
  request_log log_;
  quota calls_;
  quota uploads_;
  quota buffered_bytes_;
  std::atomic<bool> closed_ = false;
  /// Request ids are this, which is random, and a count.
  const std::string id_prefix_;
  std::atomic<std::uint64_t> visits_ = 0;
};

}  // namespace vitrine::gateway
