#include "actors/feeds/runs/run_tally.hpp"

namespace vitrine::feeds {

void run_tally::count(pb::Change::Kind change, const std::optional<catalog::verdict>& found) {
  // A row that was unmatched when a resumed run first sent it may have met its product since.
  ++counts_.at(found && change == pb::Change::unmatched ? pb::Change::updated : change);
  if (found)
    products_.add(*found);
}

void run_tally::add_example(pb::Change change) {
  auto& kept = examples_[change.change()];
  auto id = change.id();
  kept.emplace(std::move(id), std::move(change));
  if (kept.size() > max_examples)
    kept.erase(std::prev(kept.end()));
}

void run_tally::merge(const run_tally& other) {
  issues.merge(other.issues);
  for (std::size_t i = 0; i < counts_.size(); ++i)
    counts_[i] += other.counts_[i];
  rejected_ += other.rejected_;
  products_.merge(other.products_);
  for (const auto& [kind, kept] : other.examples_)
    for (const auto& [id, change] : kept)
      add_example(change);
}

void run_tally::report(const read_summary& file, pb::Run& run) const {
  run.set_format(file.format);
  run.set_dialect(file.dialect);
  run.set_rows(file.rows);
  run.set_excluded(file.excluded);
  run.set_rejected(rejected_ + file.rejected_without_id);
  run.set_created(counts_[pb::Change::created]);
  run.set_updated(counts_[pb::Change::updated]);
  run.set_unchanged(counts_[pb::Change::unchanged]);
  run.set_unmatched(counts_[pb::Change::unmatched]);
  run.set_eligible(products_.eligible());
  for (auto& group : issues.groups(file.members))
    *run.add_issues() = std::move(group);
  for (auto& reason : products_.reasons())
    *run.add_ineligible() = std::move(reason);
  for (const auto& [kind, kept] : examples_)
    for (const auto& [id, change] : kept)
      *run.add_changes() = change;
}

}  // namespace vitrine::feeds
