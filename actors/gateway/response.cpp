#include "actors/gateway/response.hpp"

#include <atomic>

#include "actors/gateway/request_parser.hpp"

namespace vitrine::gateway {
namespace {

struct error_kind {
  int status;
  const char* name;
};

error_kind kind_of(errc code) {
  switch (code) {
    case errc::invalid:
      return {400, "invalid"};
    case errc::unauthenticated:
      return {401, "unauthenticated"};
    case errc::forbidden:
      return {403, "forbidden"};
    case errc::not_found:
      return {404, "not_found"};
    case errc::conflict:
      return {409, "conflict"};
    case errc::gone:
      return {410, "gone"};
    case errc::too_large:
      return {413, "too_large"};
    case errc::overloaded:
      return {429, "overloaded"};
    case errc::unavailable:
      return {503, "unavailable"};
    case errc::disk_full:
      return {507, "disk_full"};
    case errc::io:
      return {500, "io"};
    case errc::corrupt:
      return {500, "corrupt"};
    case errc::internal:
      break;
  }
  return {500, "internal"};
}

}  // namespace

response json_response(const google::protobuf::Message& message, int status) {
  response answer{.status = status, .content_type = "application/json", .body = to_json(message)};
  answer.body += '\n';
  return answer;
}

response problem_response(const error& why) {
  return problem_response(why, kind_of(why.code).status);
}

response problem_response(const error& why, int status) {
  pb::Problem problem;
  problem.set_type("about:blank");
  problem.set_title(std::string(reason_phrase(status)));
  problem.set_status(status);
  problem.set_detail(why.detail());
  problem.set_code(kind_of(why.code).name);
  auto answer = json_response(problem, status);
  answer.content_type = "application/problem+json";
  if (why.code == errc::overloaded || why.code == errc::unavailable)
    answer.headers.emplace_back("Retry-After", "1");
  if (why.code == errc::unauthenticated)
    answer.headers.emplace_back("WWW-Authenticate", "Bearer");
  return answer;
}

response streamed_response(std::string content_type, producer stream) {
  return {.content_type = std::move(content_type), .stream = std::move(stream)};
}

struct responder::state {
  std::shared_ptr<const call> request;
  std::function<void(response)> deliver;
  std::atomic_flag answered;

  ~state() {
    if (!answered.test())
      deliver(problem_response({errc::internal, "The call was dropped without an answer",
                                "Retry it, and look for its X-Request-Id in the server's log"}));
  }
};

responder::responder(std::shared_ptr<const call> request, std::function<void(response)> deliver)
    : state_(std::make_shared<state>()) {
  state_->request = std::move(request);
  state_->deliver = std::move(deliver);
}

const call& responder::request() const {
  return *state_->request;
}

void responder::send(response answer) const {
  if (!state_->answered.test_and_set())
    state_->deliver(std::move(answer));
}

void responder::send(const google::protobuf::Message& message, int status) const {
  send(json_response(message, status));
}

void responder::send(const error& why) const {
  send(problem_response(why));
}

}  // namespace vitrine::gateway
