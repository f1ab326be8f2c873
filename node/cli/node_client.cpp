#include "node/cli/node_client.hpp"

#include <fmt/format.h>

#include "messages/gateway.pb.h"
#include "messages/json.hpp"

namespace vitrine::cli {

result<std::string> body_or_problem(long http_status, std::string body) {
  if (http_status / 100 == 2)
    return body;
  const bool may_pass = http_status == 429 || (http_status >= 502 && http_status <= 504);
  const auto code = may_pass ? errc::unavailable : errc::invalid;
  pb::Problem problem;
  if (!from_json(body, problem) || !problem.detail().ends_with('.'))
    return fail(code,
                fmt::format("The server answered with HTTP status {}, and not as a node does", http_status),
                "Check the URL, and any proxy in front of the node");
  problem.mutable_detail()->pop_back();
  return fail(http_status == 404 ? errc::not_found : code, problem.detail());
}

}  // namespace vitrine::cli
