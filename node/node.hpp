#pragma once

#include <memory>
#include <string>

#include "config/settings.hpp"
#include "messages/error.hpp"

namespace vitrine::node {

/// A whole node on this machine: its shards, features and gateway.
class node {
 public:
  /// Recovers the data folder, then serves. An empty `operator_secret` means the one in the folder.
  static result<std::unique_ptr<node>> start(const config::settings& settings,
                                             std::string_view operator_secret);

  ~node();

  /// Such as "http://127.0.0.1:8080".
  std::string url() const;

  /// Refuses new calls, answers those in flight, and flushes. Runs that are under way resume at the next
  /// start.
  status stop();

 private:
  struct parts;
  explicit node(std::unique_ptr<parts> started);

  std::unique_ptr<parts> parts_;
};

}  // namespace vitrine::node
