#include "actors/feeds/runs/comparison.hpp"

#include <fmt/format.h>

#include "actors/catalog/kinds.hpp"
#include "cluster/routing/bulk_sender.hpp"

namespace vitrine::feeds {
namespace {

using catalog::field_set;

class shard_comparison {
 public:
  shard_comparison(const run_context& run, cluster::shard_id shard, std::span<const std::string> members,
                   spill_file& file, const update_sink& send_at_once)
      : run_(run),
        shard_(shard),
        members_(members),
        converter_(run.settings),
        ledger_(run.reader.ledger(shard, run.feed.id())),
        updates_(send_at_once ? cluster::batcher(run.order.request_id(), send_at_once)
                              : spilling_to(file, plan_.updates)),
        removals_(spilling_to(file, plan_.removals)),
        listings_(spilling_to(file, plan_.listings)) {
    command_.set_feed_id(run.feed.id());
    command_.set_received_at(run.order.run().received_at());
    listing_.set_feed_id(run.feed.id());
    listing_.set_listed_at(run.order.run().received_at());
  }

  status add(const raw_row& row) {
    if (row.id != id_) {
      VITRINE_TRY(run_.job.proceed());
      id_ = row.id;
      taken_at_.reset();
      VITRINE_TRY(find_entry());
    }
    if (!row.rejected && !taken_at_)
      return take(row);
    if (!row.rejected)
      plan_.tally.issues.add(row.where, id_, duplicate_issue(row));
    return reject();
  }

  result<shard_plan> finish() {
    for (; run_.is_whole_feed() && ledger_.valid(); ledger_.next())
      VITRINE_TRY(note_missing());
    VITRINE_TRY(ledger_.finish());
    VITRINE_TRY(flush_listing());
    for (auto* batches : {&updates_, &removals_, &listings_})
      VITRINE_TRY(batches->flush());
    return std::move(plan_);
  }

 private:
  cluster::batcher spilling_to(spill_file& file, shard_plan::segments& segments) const {
    return {run_.order.request_id(), [&file, &segments](const pb::Request& request) -> status {
              segments.push_back(VITRINE_TRY(file.write(to_bytes(request))));
              return {};
            }};
  }

  /// Moves the ledger past `id_`, and leaves its entry, if it has one, in `entry_`.
  status find_entry() {
    if (!run_.is_whole_feed())
      ledger_.skip_to(id_);
    for (; ledger_.valid() && ledger_.key() < id_; ledger_.next())
      VITRINE_TRY(note_missing());
    known_ = ledger_.valid() && ledger_.key() == id_;
    if (known_) {
      VITRINE_TRY(from_bytes(ledger_.value(), entry_));
      ledger_.next();
    }
    return {};
  }

  status note_missing() {
    VITRINE_TRY(from_bytes(ledger_.value(), entry_));
    if (entry_.deleted() || entry_.touched_at() > command_.received_at())
      return {};
    ++plan_.missing;
    plan_.missing_established += run_.is_established(entry_) ? 1 : 0;
    if (run_.order.run().dry_run()) {
      pb::Change change;
      change.set_id(std::string(ledger_.key()));
      change.set_change(pb::Change::removed);
      plan_.tally.add_example(std::move(change));
      return {};
    }
    command_.mutable_withdraw();
    return removals_.add(catalog::product_kind.command(run_.reader.name(), ledger_.key(), command_));
  }

  status take(const raw_row& row) {
    const bool already_sent = known_ && entry_.run() == run_.order.number();
    const bool settled = already_sent || (known_ && entry_.row_hash() == row.hash);
    // An edit clears the hash, and may have replaced the issues that this row had.
    if (!settled || entry_.has_issues() || entry_.row_hash() != row.hash) {
      const auto& converted = converter_.convert(row.id, row.cells);
      for (const auto& issue : converted.issues)
        plan_.tally.issues.add(row.where, id_, issue);
      if (converted.product.empty())
        return reject();
      taken_at_ = row.where;
      if (!settled)
        return update(row, converted);
    }
    taken_at_ = row.where;

    auto found = VITRINE_TRY(run_.reader.judge(id_, entry_));
    if (found && run_.feed.is_primary())
      found->set(catalog::fault::not_listed, false);
    const bool unmatched = !found && !run_.feed.is_primary();
    plan_.tally.count(unmatched      ? pb::Change::unmatched
                      : already_sent ? entry_.change()
                                     : pb::Change::unchanged,
                      found);
    return keep_fresh();
  }

  status update(const raw_row& row, const converted_row& converted) {
    if (const auto at_stake =
            field_set{entry_.sole_low(), entry_.sole_high()} & run_.reader.rules().required();
        known_ && !at_stake.empty() && run_.is_established(entry_)) {
      const auto lost = at_stake - catalog::fields_in(VITRINE_TRY(catalog::split_product(converted.product)));
      plan_.stripped += lost.empty() ? 0 : 1;
      plan_.stripped_fields = plan_.stripped_fields | lost;
    }
    auto& sent = *command_.mutable_row();
    sent.set_product(converted.product);
    sent.mutable_issues()->Assign(converted.issues.begin(), converted.issues.end());
    sent.set_hash(row.hash);
    sent.set_run(run_.order.number());
    sent.set_line(row.where.line);
    sent.set_member(row.where.member);
    return updates_.add(catalog::product_kind.command(run_.reader.name(), id_, command_));
  }

  /// A row that is rejected still lists its product.
  status reject() {
    plan_.tally.count_rejected();
    return known_ ? keep_fresh() : status{};
  }

  status keep_fresh() {
    if (!run_.feed.is_primary())
      return {};
    listing_.add_ids(id_);
    return listing_.ids_size() < cluster::bulk_sender::batch_commands ? status{} : flush_listing();
  }

  status flush_listing() {
    if (listing_.ids().empty())
      return {};
    auto command = catalog::listing_kind.command(run_.reader.name(), {}, listing_);
    command.set_shard(shard_);
    listing_.clear_ids();
    VITRINE_TRY(listings_.add(std::move(command)));
    return listings_.flush();
  }

  pb::Issue duplicate_issue(const raw_row& row) const {
    const auto other_file = taken_at_->member != row.where.member ? " of " + members_[taken_at_->member] : "";
    return make_issue(pb::Issue::error, "duplicate_id", "id",
                      fmt::format("Line {} repeats the id of line {}{}, which is the one used.",
                                  row.where.line, taken_at_->line, other_file));
  }

  const run_context& run_;
  cluster::shard_id shard_;
  std::span<const std::string> members_;
  row_converter converter_;
  cluster::cursor ledger_;
  shard_plan plan_;
  cluster::batcher updates_;
  cluster::batcher removals_;
  cluster::batcher listings_;

  /// The id in hand, whether the ledger has it, and the row that was taken for it.
  std::string id_;
  bool known_ = false;
  std::optional<place> taken_at_;

  // Reused for every row.
  pb::LedgerEntry entry_;
  pb::ProductCommand command_;
  pb::ListingCommand listing_;
};

}  // namespace

result<shard_plan> compare_shard(const run_context& run, cluster::shard_id shard, const row_sorter& rows,
                                 std::span<const std::string> members, spill_file& segments,
                                 const update_sink& send_at_once) {
  shard_comparison comparison(run, shard, members, segments, send_at_once);
  VITRINE_TRY(rows.read(shard - 1, [&](const raw_row& row) { return comparison.add(row); }));
  return comparison.finish();
}

}  // namespace vitrine::feeds
