#pragma once

#include <functional>
#include <memory>
#include <string>

#include "actors/gateway/call.hpp"

namespace vitrine::gateway {

/// Appends the next piece of a streamed body to `chunk`, which starts empty, and says whether more will
/// follow. It runs on the gateway's workers, one call at a time, and may block. An error from the first call
/// is sent as the answer; a later one breaks the connection, so that the client cannot take the part for the
/// whole.
/// A client that has gone is noticed only when bytes are sent, so an endless stream needs a heartbeat.
using producer = std::function<result<bool>(std::string& chunk)>;

struct response {
  int status = 200;
  std::string content_type{};
  std::string body{};
  named_values headers{};
  /// If set, it gives the body.
  producer stream{};
};

response json_response(const google::protobuf::Message& message, int status = 200);

/// RFC 9457 problem+json, with the status that `why.code` stands for.
response problem_response(const error& why);

/// For the statuses that belong to HTTP itself, such as 405.
response problem_response(const error& why, int status);

response streamed_response(std::string content_type, producer stream);

/// Answers one call. Copies share it and any thread may use them: the first answer counts, and if the last
/// copy goes without one, the client gets a 500.
class responder {
 public:
  /// `deliver` is called exactly once.
  responder(std::shared_ptr<const call> request, std::function<void(response)> deliver);

  /// The call that the handler was given. It lives as long as any copy of this responder.
  const call& request() const;

  void send(response answer) const;
  void send(const google::protobuf::Message& message, int status = 200) const;
  void send(const error& why) const;

  /// Sends a response, a message, or the error. A successful `status` gives 200 and `{}`.
  template <class T>
  void send(result<T> outcome) const {
    if (!outcome)
      send(outcome.error());
    else if constexpr (std::is_void_v<T>)
      send(response{.content_type = "application/json", .body = "{}\n"});
    else
      send(*std::move(outcome));
  }

 private:
  struct state;
  std::shared_ptr<state> state_;
};

}  // namespace vitrine::gateway
