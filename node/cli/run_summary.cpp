#include "node/cli/run_summary.hpp"

#include <map>

#include <fmt/format.h>

#include "node/cli/terminal.hpp"

namespace vitrine::cli {
namespace {

/// `--json` has the rest.
constexpr int examples_shown = 3;
constexpr int reasons_shown = 10;

std::string paragraph(std::string_view heading, const std::string& lines) {
  return lines.empty() ? lines : fmt::format("\n{}\n{}", heading, lines);
}

std::string count_line(std::uint64_t count, std::string_view label) {
  return fmt::format("{:>9}  {}\n", count, printable(label));
}

std::string detail_line(std::string_view text) {
  return fmt::format("{:>13}{}\n", "", printable(text));
}

std::string describe_example(const pb::IssueGroup::Example& example) {
  std::vector<std::string> place;
  if (!example.file().empty())
    place.push_back(example.file());
  if (example.line() != 0)
    place.push_back(fmt::format("line {}", example.line()));
  if (!example.id().empty())
    place.push_back("id " + example.id());
  if (!example.field().empty())
    place.push_back(example.field());
  return place.empty() ? example.message() : fmt::format("{}: {}", fmt::join(place, ", "), example.message());
}

}  // namespace

std::string describe_counts(std::initializer_list<labelled_count> counts) {
  std::string lines = "\n";
  for (const auto& [label, count, shown_when_zero] : counts)
    if (count != 0 || shown_when_zero)
      lines += count_line(count, label);
  return lines;
}

std::string describe_error(const pb::Run& run) {
  return run.error().empty() ? "" : fmt::format("\n{}\n", printable(run.error()));
}

std::string describe_findings(const pb::Run& run) {
  std::string issues;
  for (const auto& group : run.issues()) {
    issues += count_line(group.count(),
                         fmt::format("{} ({})", group.code(), pb::Issue::Severity_Name(group.severity())));
    for (int i = 0; i < std::min(group.examples_size(), examples_shown); ++i)
      issues += detail_line(describe_example(group.examples(i)));
  }
  std::string reasons;
  for (int i = 0; i < std::min(run.ineligible_size(), reasons_shown); ++i)
    reasons += count_line(run.ineligible(i).count(), run.ineligible(i).code());
  return paragraph("Issues", issues) + paragraph("Why products are not eligible", reasons);
}

std::string describe_changes(const pb::Run& run) {
  std::string lines;
  std::map<pb::Change::Kind, int> shown;
  for (const auto& change : run.changes()) {
    if (++shown[change.change()] > examples_shown)
      continue;
    const auto fields = change.fields().empty() ? "" : fmt::format(": {}", fmt::join(change.fields(), ", "));
    lines +=
        fmt::format("{:>9}  {}\n", pb::Change::Kind_Name(change.change()), printable(change.id() + fields));
  }
  return paragraph("Some of what would change", lines);
}

std::string describe_format(const pb::Run& run) {
  if (run.format().empty())
    return {};
  return printable(run.dialect().empty() ? fmt::format(" ({})", run.format())
                                         : fmt::format(" ({}, {} columns)", run.format(), run.dialect()));
}

}  // namespace vitrine::cli
