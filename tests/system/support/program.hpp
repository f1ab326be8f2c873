#pragma once

#include <optional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "tests/support/files.hpp"

namespace vitrine::test {

using words = std::vector<std::string>;

/// The real `vitrine` as a child process, which never outlives this object or the thread that made it.
class program {
 public:
  /// `environment` holds NAME=VALUE, and is all that the child gets. `error_device` replaces the file that
  /// keeps standard error.
  explicit program(words arguments, words environment = {}, const std::string& error_device = {});
  ~program();
  program(const program&) = delete;
  program& operator=(const program&) = delete;

  void send_signal(int number) const;
  bool has_ended();
  /// The most that it has had resident so far.
  std::uint64_t peak_memory_bytes() const;
  /// Waits for the exit code, which is 128 more than a signal that ended the process.
  int exit_code();

  /// What it has written so far.
  std::string output() const { return read_file(streams_ / "output"); }
  std::string errors() const { return read_file(streams_ / "errors"); }

 private:
  temp_folder streams_;
  pid_t pid_ = 0;
  std::optional<int> exit_code_;
};

struct program_result {
  int exit_code = 0;
  std::string output{};
  std::string errors{};
};

/// Runs `vitrine` to its end.
program_result run_program(words arguments, words environment = {});

/// The output of a run that must succeed.
std::string output_of(words arguments, words environment = {});

}  // namespace vitrine::test
