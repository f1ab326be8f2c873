#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "actors/gateway/front_desk.hpp"

namespace vitrine::gateway {

/// The listening socket, and the threads that serve its connections. Destroying it closes them all.
class listener {
 public:
  /// `connections` counts those within the limit. Every argument must outlive the listener.
  static result<std::unique_ptr<listener>> open(const config::http_settings& settings, front_desk& desk,
                                                cluster::executor& workers, quota& connections);

  virtual ~listener() = default;

  virtual std::uint16_t port() const = 0;
  virtual std::string url() const = 0;
};

}  // namespace vitrine::gateway
