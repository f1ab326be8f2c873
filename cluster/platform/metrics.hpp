#pragma once

#include <map>
#include <memory>
#include <string>

#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>

namespace prometheus {
class Registry;
}

namespace vitrine::cluster {

/// A node's Prometheus metrics. Asking again for a name and labels gives the same metric, which lives as long
/// as this object. Asking takes a lock, so hot paths keep the reference.
class metrics {
 public:
  using labels = std::map<std::string, std::string>;

  metrics();
  ~metrics();

  prometheus::Counter& counter(const std::string& name, const std::string& help, const labels& of = {});
  prometheus::Gauge& gauge(const std::string& name, const std::string& help, const labels& of = {});
  /// A histogram of durations in seconds, from 100 µs to 100 s.
  prometheus::Histogram& seconds(const std::string& name, const std::string& help, const labels& of = {});

  /// In Prometheus's text format.
  std::string text() const;

 private:
  std::unique_ptr<prometheus::Registry> registry_;
};

}  // namespace vitrine::cluster
