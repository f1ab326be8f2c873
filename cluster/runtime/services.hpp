#pragma once

#include "cluster/platform/metrics.hpp"
#include "cluster/routing/router.hpp"
#include "cluster/runtime/control.hpp"
#include "cluster/runtime/watchers.hpp"
#include "cluster/store/blobs.hpp"
#include "cluster/store/sealer.hpp"
#include "cluster/store/store.hpp"

namespace vitrine::cluster {

/// What a running node offers its features' routes and jobs.
struct services {
  const cluster::platform& platform;
  const config::settings& settings;
  /// For writing.
  const cluster::router& router;
  /// For reading.
  const store& rows;
  const control_view& control;
  blob_store& blobs;
  const cluster::sealer& sealer;
  cluster::watchers& watchers;
  cluster::metrics& metrics;
};

}  // namespace vitrine::cluster
