#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace vitrine::cli {

/// Shows progress on standard error: on a terminal as one line that is redrawn, and erased at the end, and
/// elsewhere as a plain line for each stage and each tenth of the way.
class progress_bar {
 public:
  progress_bar();
  ~progress_bar();
  progress_bar(const progress_bar&) = delete;
  progress_bar& operator=(const progress_bar&) = delete;

  /// `percent` is absent when the end is not known.
  void show(std::string_view stage, std::optional<std::uint64_t> percent);

 private:
  bool on_terminal_;
  std::string shown_;
};

}  // namespace vitrine::cli
