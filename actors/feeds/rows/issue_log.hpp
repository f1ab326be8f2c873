#pragma once

#include <compare>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "messages/product.pb.h"

namespace vitrine::feeds {

/// Where a row starts.
struct place {
  /// Which file of an archive, from 0.
  std::uint32_t member = 0;
  std::uint64_t line = 0;

  auto operator<=>(const place&) const = default;
};

pb::Issue make_issue(pb::Issue::Severity severity, std::string_view code, std::string_view field,
                     std::string message);

/// Counts a file's issues by code and keeps the earliest examples of each, in whatever order they come.
class issue_log {
 public:
  static constexpr std::size_t max_examples = 10;

  void add(place where, std::string_view id, const pb::Issue& issue);

  void merge(const issue_log& other);

  /// Errors first, then the most frequent. `members` names an archive's files.
  std::vector<pb::IssueGroup> groups(std::span<const std::string> members = {}) const;

 private:
  struct example {
    place where;
    std::string id;
    pb::Issue issue;
  };
  struct group {
    pb::Issue::Severity severity = pb::Issue::warning;
    std::uint64_t count = 0;
    std::vector<example> examples;
  };

  std::map<std::string, group, std::less<>> groups_;
};

}  // namespace vitrine::feeds
