#pragma once

#include <memory>

#include "cluster/platform/platform.hpp"
#include "config/settings.hpp"

namespace vitrine::cluster {

/// The real platform: the system's clock, the local disk and threads, which start when first needed.
class machine {
 public:
  explicit machine(const config::runtime_settings& settings);
  /// Drops alarms, and waits for the tasks already posted.
  ~machine();

  const cluster::platform& platform() const;

 private:
  struct parts;
  std::unique_ptr<parts> parts_;
};

}  // namespace vitrine::cluster
