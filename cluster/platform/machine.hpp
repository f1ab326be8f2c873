#pragma once

#include <memory>

#include "cluster/platform/platform.hpp"
#include "config/settings.hpp"

namespace vitrine::cluster {

/// The real platform: the system's clock, the local disk and threads, which start when first needed.
class machine {
 public:
  explicit machine(const config::runtime_settings& settings);
  ~machine();

  const cluster::platform& platform() const;

  /// Threads for uploads and downloads, which may hold one for long.
  executor& transfers();

  /// Drops alarms, and waits for the tasks already posted. Later ones are dropped.
  void stop();

 private:
  struct parts;
  std::unique_ptr<parts> parts_;
};

}  // namespace vitrine::cluster
