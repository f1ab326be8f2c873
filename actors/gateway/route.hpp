#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "actors/gateway/call.hpp"
#include "actors/gateway/response.hpp"

// What a feature needs to serve HTTP: it returns a `std::vector<route>`, and the node gives that to the
// gateway.

namespace vitrine::cluster {
class executor;
}

namespace vitrine::gateway {

/// Who may call a route. The handler must still keep to the resources of `call::tenant`.
enum class access {
  anyone,          ///< No key is needed.
  tenant,          ///< An admin key, or for a GET a read key.
  tenant_or_feed,  ///< Those, or the feed key for the path's {catalog} and {feed}.
  admin,           ///< An admin key, even for a GET.
  node_operator,   ///< The operator's key.
};

/// Has no default, so that a route that names no rule does not compile.
struct access_rule {
  constexpr access_rule(access who) : admits(who) {}
  access admits;
};

enum class body_kind {
  none,    ///< A body other than `{}` is refused.
  json,    ///< In `call::body`, up to `http.max_body_bytes`, whatever its Content-Type.
  bytes,   ///< The same, but not JSON.
  upload,  ///< Streamed to the sink that `route::open_upload` gives.
};

/// Runs on a socket thread, so it must not block. It answers now or later, from any thread.
using handler = std::function<void(const call&, const responder&)>;

/// Takes the body of one upload. It is made, called and destroyed on the gateway's workers, one step at a
/// time, and may block. If the upload is cut short or refused, it is destroyed without `finish`.
class upload_sink {
 public:
  virtual ~upload_sink() = default;

  /// An error ends the upload and is sent as the answer.
  virtual status write(std::string_view bytes) = 0;

  /// The route's handler: the whole body, which may be empty, has been written. The sink is destroyed when
  /// this returns, and the answer may come later.
  virtual void finish(const call& request, const responder& reply) = 0;
};

struct route {
  /// GET, PUT, POST, PATCH or DELETE. A GET route serves HEAD too.
  std::string method;
  /// Such as "/v1/catalogs/{catalog}/products/{id}". Where two patterns fit, the earlier literal segment
  /// wins.
  std::string pattern;
  access_rule access;
  /// The query parameters that may be given once, and those that may be repeated. Others are refused.
  std::vector<std::string> query{};
  std::vector<std::string> repeated_query{};
  body_kind body = body_kind::none;
  /// These three describe the route to people and to OpenAPI.
  const google::protobuf::Descriptor* request = nullptr;
  const google::protobuf::Descriptor* response = nullptr;
  std::string summary{};
  /// For every body kind but `upload`.
  handler handle{};
  /// Runs on a worker once the headers have passed, and before the client is asked for the body.
  std::function<result<std::unique_ptr<upload_sink>>(const call&)> open_upload{};
  std::uint64_t max_upload_bytes = 0;
  /// Served even when the node is at its limit of calls, or stopping. For health checks.
  bool always_admitted = false;
};

/// Makes a handler of `work`, which takes the call and returns anything that `responder::send` takes, such as
/// a `result<Message>`. It runs on the socket thread, so it may only read memory.
template <class Work>
handler immediate(Work work) {
  return [work = std::move(work)](const call& request, const responder& reply) { reply.send(work(request)); };
}

/// Runs `inner` on `workers`, which must outlive the gateway.
handler run_on(cluster::executor& workers, handler inner);

/// Like `immediate`, but `work` runs on `workers` and may block.
template <class Work>
handler blocking(cluster::executor& workers, Work work) {
  return run_on(workers, immediate(std::move(work)));
}

}  // namespace vitrine::gateway
