#pragma once

#include <future>
#include <string>

#include "actors/outbound/client.hpp"
#include "tests/support/results.hpp"

namespace vitrine::outbound {

struct fetched : answer {
  std::string body{};

  std::optional<errc> code() const { return outcome ? std::nullopt : std::optional(outcome.error().code); }
  std::string failure() const { return test::failure(outcome); }
};

/// A transfer in flight that collects its body.
class pending_fetch {
 public:
  pending_fetch(client& caller, request what)
      : id_(caller.fetch(
            std::move(what),
            [this](std::string_view chunk) {
              body_ += chunk;
              return status{};
            },
            [done = done_](answer given) { done->set_value(std::move(given)); })) {}

  transfer_id id() const { return id_; }

  /// Call this once, before the end of the object.
  fetched wait() { return {done_->get_future().get(), body_}; }

 private:
  std::string body_;
  std::shared_ptr<std::promise<answer>> done_ = std::make_shared<std::promise<answer>>();
  transfer_id id_;
};

inline config::outbound_settings allowing_localhost() {
  return {.allow = {"127.0.0.1/32"}};
}

/// Runs one request on a client of its own.
inline fetched fetch_once(request what, const config::outbound_settings& settings = allowing_localhost()) {
  const auto caller = test::must(make_client(settings));
  return pending_fetch(*caller, std::move(what)).wait();
}

}  // namespace vitrine::outbound
