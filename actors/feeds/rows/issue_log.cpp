#include "actors/feeds/rows/issue_log.hpp"

#include <algorithm>
#include <tuple>

namespace vitrine::feeds {
namespace {

/// Where `next` belongs among the earliest examples. The field and the message order those of one row, so
/// that the outcome does not depend on the order of arrival.
auto position_among(auto& examples, place where, const pb::Issue& next) {
  return std::ranges::partition_point(examples, [&](const auto& kept) {
    return std::tie(kept.where, kept.issue.field(), kept.issue.message()) <=
           std::tie(where, next.field(), next.message());
  });
}

void keep_if_early(auto& examples, place where, std::string_view id, const pb::Issue& issue) {
  const auto position = position_among(examples, where, issue);
  if (position - examples.begin() == issue_log::max_examples)
    return;
  examples.insert(position, {where, std::string(id), issue});
  if (examples.size() > issue_log::max_examples)
    examples.pop_back();
}

}  // namespace

pb::Issue make_issue(pb::Issue::Severity severity, std::string_view code, std::string_view field,
                     std::string message) {
  pb::Issue issue;
  issue.set_severity(severity);
  issue.set_code(std::string(code));
  issue.set_field(std::string(field));
  issue.set_message(std::move(message));
  return issue;
}

void issue_log::add(place where, std::string_view id, const pb::Issue& issue) {
  auto& same = groups_[issue.code()];
  same.severity = std::max(same.severity, issue.severity());
  ++same.count;
  keep_if_early(same.examples, where, id, issue);
}

void issue_log::merge(const issue_log& other) {
  for (const auto& [code, theirs] : other.groups_) {
    auto& ours = groups_[code];
    ours.severity = std::max(ours.severity, theirs.severity);
    ours.count += theirs.count;
    for (const auto& next : theirs.examples)
      keep_if_early(ours.examples, next.where, next.id, next.issue);
  }
}

std::vector<pb::IssueGroup> issue_log::groups(std::span<const std::string> members) const {
  std::vector<pb::IssueGroup> listed;
  for (const auto& [code, same] : groups_) {
    auto& shown = listed.emplace_back();
    shown.set_code(code);
    shown.set_severity(same.severity);
    shown.set_count(same.count);
    for (const auto& [where, id, issue] : same.examples) {
      auto& added = *shown.add_examples();
      added.set_line(where.line);
      added.set_id(id);
      added.set_field(issue.field());
      added.set_message(issue.message());
      if (where.member < members.size() && !members[where.member].empty())
        added.set_file(members[where.member]);
    }
  }
  std::ranges::sort(listed, [](const pb::IssueGroup& left, const pb::IssueGroup& right) {
    return std::tuple(right.severity(), right.count(), left.code()) <
           std::tuple(left.severity(), left.count(), right.code());
  });
  return listed;
}

}  // namespace vitrine::feeds
