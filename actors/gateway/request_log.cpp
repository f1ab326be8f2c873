#include "actors/gateway/request_log.hpp"

#include <spdlog/spdlog.h>

namespace vitrine::gateway {
namespace {

/// A method that matched nothing is the client's own text, so it is not kept either.
std::string method_label(const route* served) {
  return served == nullptr ? "-" : served->method;
}

std::string route_label(const route* served) {
  return served == nullptr ? "unmatched" : served->pattern;
}

spdlog::level::level_enum level_of(const call& request, int status) {
  if (status >= 500 && status != 503)
    return spdlog::level::err;
  // Reads, and refusals under load, come too fast for a line each.
  const bool routine = (request.method == "GET" && status < 400) || status == 429 || status == 503;
  return routine ? spdlog::level::debug : spdlog::level::info;
}

}  // namespace

const request_log::series& request_log::series_of(const route* served, int status) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = series_.find({served, status}); found != series_.end())
    return found->second;
  cluster::metrics::labels labels{{"method", method_label(served)}, {"route", route_label(served)}};
  auto& seconds =
      metrics_.seconds("vitrine_http_request_seconds", "Time from a call's headers to its answer.", labels);
  labels["status"] = std::to_string(status);
  auto& count = metrics_.counter("vitrine_http_requests_total", "Calls answered.", labels);
  return series_.emplace(std::pair(served, status), series{count, seconds}).first->second;
}

void request_log::record(const route* served, const call& request, const response& answer,
                         std::chrono::duration<double> took) {
  const auto& [count, seconds] = series_of(served, answer.status);
  count.Increment();
  seconds.Observe(took.count());
  const auto level = level_of(request, answer.status);
  if (!spdlog::should_log(level))
    return;
  // Only a fault of ours is spelled out: the detail of a refusal quotes what the client sent.
  const auto fault = level == spdlog::level::err ? " " + answer.body.substr(0, answer.body.find('\n')) : "";
  spdlog::log(level, "{} {} status={} ms={:.1f} request={} tenant={} key_id={}{}", method_label(served),
              route_label(served), answer.status, took.count() * 1000, request.request_id, request.tenant(),
              request.caller.id(), fault);
}

}  // namespace vitrine::gateway
