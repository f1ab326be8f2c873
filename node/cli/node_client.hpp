#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "config/settings.hpp"
#include "messages/error.hpp"

namespace vitrine::cli {

struct upload_body {
  /// Absent if it is not known in advance.
  std::optional<std::uint64_t> size{};
  /// Gives zero at the end. Its error abandons the call.
  std::function<result<std::size_t>(std::span<char>)> read{};
};

/// A node's API, wherever the node is. A call yields the answer's body, or its problem as an error.
class node_client {
 public:
  virtual ~node_client() = default;

  /// `target` is a path with its query. `json` is empty for a GET.
  virtual result<std::string> call(const std::string& method, const std::string& target,
                                   const std::string& json) = 0;

  virtual result<std::string> upload(const std::string& target, const upload_body& body) = 0;
};

struct remote_address {
  std::string url{};
  std::string key{};
  /// Certificate authorities to trust in place of the system's.
  std::string ca_file{};
};

/// A node that is called over HTTP.
result<std::unique_ptr<node_client>> make_remote_node(remote_address address);

/// A new node inside this process, in a temporary folder that goes with it. It has a real node's entities,
/// jobs and routes, but neither listens nor calls out.
result<std::unique_ptr<node_client>> make_private_node(config::settings settings);

/// What `node_client` yields for an HTTP answer.
result<std::string> body_or_problem(long http_status, std::string body);

}  // namespace vitrine::cli
