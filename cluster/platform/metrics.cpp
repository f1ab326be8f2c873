#include "cluster/platform/metrics.hpp"

#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

namespace vitrine::cluster {

metrics::metrics() : registry_(std::make_unique<prometheus::Registry>()) {}

metrics::~metrics() = default;

prometheus::Counter& metrics::counter(const std::string& name, const std::string& help, const labels& of) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(*registry_).Add(of);
}

prometheus::Gauge& metrics::gauge(const std::string& name, const std::string& help, const labels& of) {
  return prometheus::BuildGauge().Name(name).Help(help).Register(*registry_).Add(of);
}

prometheus::Histogram& metrics::seconds(const std::string& name, const std::string& help, const labels& of) {
  static const prometheus::Histogram::BucketBoundaries bounds{
      0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 1, 10, 100};
  return prometheus::BuildHistogram().Name(name).Help(help).Register(*registry_).Add(of, bounds);
}

std::string metrics::text() const {
  return prometheus::TextSerializer().Serialize(registry_->Collect());
}

}  // namespace vitrine::cluster
