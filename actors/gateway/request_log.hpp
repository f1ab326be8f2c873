#pragma once

#include <chrono>
#include <map>
#include <mutex>
#include <utility>

#include "actors/gateway/route.hpp"
#include "cluster/platform/metrics.hpp"

namespace vitrine::gateway {

/// Counts and logs answered calls. It names a call by its route's pattern, since a path, query or body may
/// hold a token or a person's id. Any thread may use it.
class request_log {
 public:
  explicit request_log(cluster::metrics& metrics) : metrics_(metrics) {}

  /// `served` is null if no route matched.
  void record(const route* served, const call& request, const response& answer,
              std::chrono::duration<double> took);

 private:
  struct series {
    prometheus::Counter& count;
    prometheus::Histogram& seconds;
  };

  const series& series_of(const route* served, int status);

  cluster::metrics& metrics_;
  std::mutex mutex_;
  std::map<std::pair<const route*, int>, series> series_;
};

}  // namespace vitrine::gateway
