#pragma once

#include <string>

#include "messages/feeds.pb.h"

// Paragraphs about a run, for a terminal. Each starts with an empty line, and is empty if it has nothing to
// say.

namespace vitrine::cli {

struct labelled_count {
  std::string_view label;
  std::uint64_t count;
  bool shown_when_zero = true;
};

std::string describe_counts(std::initializer_list<labelled_count> counts);

/// Why the run is held or failed.
std::string describe_error(const pb::Run& run);

/// The issues with their examples, and the reasons for ineligibility.
std::string describe_findings(const pb::Run& run);

/// The examples of what a dry run would change.
std::string describe_changes(const pb::Run& run);

/// Such as " (csv, google columns)", to follow a file's name.
std::string describe_format(const pb::Run& run);

}  // namespace vitrine::cli
