#include "cluster/replay/kept_history.hpp"

#include <fmt/format.h>

#include "cluster/runtime/engine.hpp"

namespace vitrine::cluster {

status follow_sequence(const pb::Entry& entry, std::vector<std::uint64_t>& sequences) {
  if (entry.shard() >= sequences.size())
    return fail(errc::corrupt, fmt::format("The log has an entry for shard {}, but only {} data shards",
                                           entry.shard(), sequences.size() - 1));
  return check_no_gap(entry, sequences[entry.shard()]++);
}

result<kept_history> kept_history::open(disk& disk, const data_folder& folder, start from) {
  // A running node may remove a file between our listing and our opening it.
  constexpr int max_attempts = 5;
  for (int attempt = 1;; ++attempt) {
    kept_history history(log_segments(disk, folder.log()));
    const auto opened = history.open_files(disk, folder, from);
    if (opened)
      return history;
    if (attempt == max_attempts)
      return fail(opened.error());
  }
}

status kept_history::open_files(disk& disk, const data_folder& folder, start from) {
  const auto base = VITRINE_TRY(list_bases(disk, folder)).front();
  const auto path = from == start::oldest_base ? base.checkpoint : folder.store();
  sequences_.resize(folder.manifest().shards() + 1);
  if (!path.empty()) {
    rows_ = VITRINE_TRY(store::open(path, {}, store::access::read_only));
    for (shard_id shard = 0; shard < sequences_.size(); ++shard)
      sequences_[shard] = VITRINE_TRY(rows_->shard_state(shard)).sequence();
  }
  first_segment_ = from == start::oldest_base ? base.first_segment : VITRINE_TRY(rows_->log_floor());
  segments_ = VITRINE_TRY(log_.open_from(first_segment_));
  if (VITRINE_TRY(list_bases(disk, folder)).front().first_segment != base.first_segment)
    return fail(errc::unavailable, "The log was trimmed while it was being opened", "Try again");
  return {};
}

status kept_history::for_each_row(
    shard_id shard, const std::function<status(std::string_view, std::string_view)>& take) const {
  if (!rows_)
    return {};
  auto row = rows_->scan(shard, {});
  for (; row.valid(); row.next())
    VITRINE_TRY(take(row.key(), row.value()));
  return row.finish();
}

status kept_history::for_each_entry(const std::function<status(pb::Entry&)>& take) const {
  auto sequences = sequences_;
  VITRINE_TRY(log_.read(segments_, first_segment_, [&](pb::Entry& entry) -> status {
    if (entry.shard() < sequences_.size() && entry.sequence() <= sequences_[entry.shard()])
      return {};
    VITRINE_TRY(follow_sequence(entry, sequences));
    return take(entry);
  }));
  return {};
}

}  // namespace vitrine::cluster
