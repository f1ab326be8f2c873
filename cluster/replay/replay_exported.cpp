#include "cluster/replay/anonymiser.hpp"
#include "cluster/replay/kept_history.hpp"
#include "cluster/replay/replayers.hpp"

namespace vitrine::cluster {
namespace {

/// Reads the file twice. The first pass checks all of it and builds the starting state, and the second runs
/// commands.
class export_replayer {
 public:
  export_replayer(engine& target, const replay_options& options) : target_(target), options_(options) {}

  result<replay_report> run(const exported_log& log) {
    report_.anonymised = log.header().anonymised();
    VITRINE_TRY(log.read([this](pb::ExportRecord& record) {
      if (record.has_snapshot())
        return restore_rows(*record.mutable_snapshot());
      return record.has_blob() ? restore_blob(record.blob()) : survey(record.entry());
    }));
    VITRINE_TRY(read_snapshot_end());
    VITRINE_TRY(target_.end_restore());

    position_ = 0;
    latest_version_ = snapshot_version_;
    VITRINE_TRY(log.read([this](pb::ExportRecord& record) {
      return record.has_entry() ? rerun(*record.mutable_entry()) : status{};
    }));
    return report_;
  }

 private:
  status restore_rows(pb::ExportRecord::Rows& rows) {
    if (rows.shard() > target_.folder().manifest().shards())
      return fail(errc::corrupt, "The snapshot has rows of a shard that does not exist");
    pb::Entry writes;
    writes.set_shard(rows.shard());
    *writes.mutable_writes() = std::move(*rows.mutable_writes());
    report_.snapshot_rows += static_cast<std::uint64_t>(writes.writes_size());
    return target_.restore(writes);
  }

  status restore_blob(const pb::ExportRecord::BlobChunk& chunk) {
    if (!blob_)
      blob_ = VITRINE_TRY(target_.services().blobs.create());
    VITRINE_TRY(blob_->append(chunk.data()));
    if (chunk.last()) {
      VITRINE_TRY(std::exchange(blob_, nullptr)->finish());
      ++report_.blobs;
    }
    return {};
  }

  /// Notes, the first time it is called, where the snapshot leaves each shard.
  status read_snapshot_end() {
    if (!sequences_.empty())
      return {};
    for (shard_id shard = 0; shard <= target_.folder().manifest().shards(); ++shard) {
      const auto state = VITRINE_TRY(target_.services().rows.shard_state(shard));
      sequences_.push_back(state.sequence());
      if (state.sequence() != 0)
        reach(state.time());
    }
    snapshot_version_ = sequences_[control_shard];
    return {};
  }

  status survey(const pb::Entry& entry) {
    VITRINE_TRY(read_snapshot_end());
    const auto latest_version = sequences_[control_shard];
    VITRINE_TRY(follow_sequence(entry, sequences_));
    if (entry.control_version() > latest_version)
      return fail(errc::corrupt, "A log entry ran under settings that the log does not hold");
    if (!next_is_wanted())
      return {};
    reach(entry.time());
    // Versions only rise on a shard, so these entries come before all its others and can join the snapshot.
    if (entry.control_version() < snapshot_version_) {
      ++report_.copied;
      return target_.restore(entry);
    }
    if (entry.control_version() < latest_version)
      ++earlier_controls_[entry.control_version()].uses;
    return {};
  }

  status rerun(pb::Entry& logged) {
    if (!next_is_wanted() || logged.control_version() < snapshot_version_)
      return {};
    auto control = take_control(logged.control_version());
    if (logged.shard() == control_shard) {
      if (const auto needed = earlier_controls_.find(latest_version_); needed != earlier_controls_.end())
        needed->second.state = target_.services().control.get();
      latest_version_ = logged.sequence();
    }

    const auto recorded = VITRINE_TRY(comparable_writes(logged));
    logged.clear_writes();
    const auto [made, response] = VITRINE_TRY(target_.rerun(std::move(logged), std::move(control)));
    ++report_.replayed;
    if (VITRINE_TRY(comparable_writes(made)) != recorded && report_.differing++ == 0)
      report_.first_difference = position_;
    if (options_.on_reply)
      for (const auto& reply : response.replies())
        options_.on_reply(position_, reply);
    return {};
  }

  std::shared_ptr<const control_state> take_control(std::uint64_t version) {
    if (version == latest_version_)
      return target_.services().control.get();
    auto& earlier = earlier_controls_.at(version);
    return --earlier.uses == 0 ? std::move(earlier.state) : earlier.state;
  }

  /// What an entry does to rows, however it spells that.
  result<std::vector<std::tuple<int, std::string, std::string>>> comparable_writes(const pb::Entry& entry) {
    std::vector<std::tuple<int, std::string, std::string>> writes;
    VITRINE_TRY(for_each_write(entry, [&](const pb::Write& write, const value_pieces& value) {
      if (!report_.anonymised || anonymiser::keeps_whole(target_.kinds(), write.key()))
        writes.emplace_back(write.operation(), write.key(), joined(value));
      return status{};
    }));
    return writes;
  }

  bool next_is_wanted() { return ++position_ <= options_.until.value_or(UINT64_MAX); }

  void reach(std::int64_t time) {
    report_.end_time = std::max(report_.end_time.value_or(instant{}), from_micros(time));
  }

  /// Settings that were replaced while an entry that uses them was on its way to the log. A shard has one
  /// entry on its way at most, so no more states are held at once than there are shards.
  struct earlier_control {
    std::uint64_t uses = 0;
    std::shared_ptr<const control_state> state{};
  };

  engine& target_;
  const replay_options& options_;
  replay_report report_;
  std::unique_ptr<blob_writer> blob_;
  std::vector<std::uint64_t> sequences_;
  std::uint64_t position_ = 0;
  std::uint64_t snapshot_version_ = 0;
  std::uint64_t latest_version_ = 0;
  std::map<std::uint64_t, earlier_control> earlier_controls_;
};

}  // namespace

result<replay_report> replay_exported(engine& target, const exported_log& log,
                                      const replay_options& options) {
  return export_replayer(target, options).run(log);
}

}  // namespace vitrine::cluster
