#pragma once

#include <csignal>

#include "tests/system/support/api_client.hpp"
#include "tests/system/support/program.hpp"

namespace vitrine::test {

/// `vitrine serve` on a free loopback port, with a data folder of its own. As a client it has the admin key.
/// If the test has failed, its log is printed when it goes.
class node_process : public api_client {
 public:
  struct not_started {};

  /// Returns once the node serves.
  explicit node_process(words flags = {});
  explicit node_process(not_started /*tag*/) {}
  ~node_process();

  /// Starts on the same folder, and on another port unless `flags` say where to listen.
  void start(words flags = {});

  /// Returns the exit code.
  int stop(int signal = SIGTERM);

  /// It does not exist before the first start.
  std::string data() const { return folder_ / "data"; }

  std::uint64_t peak_memory_bytes() const { return process_->peak_memory_bytes(); }

  /// All that it has printed, over every start.
  std::string log() const;

 private:
  temp_folder folder_;
  std::optional<program> process_;
  std::string earlier_log_;
};

}  // namespace vitrine::test
