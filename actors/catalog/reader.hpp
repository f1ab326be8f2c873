#pragma once

#include "actors/catalog/merge/eligibility.hpp"
#include "cluster/runtime/services.hpp"

namespace vitrine::catalog {

/// The catalog's read view: its committed products under its rules, as of one moment. It wakes no actor. Any
/// thread that may block may call it.
class catalog_reader {
 public:
  /// Fails unless the catalog exists and is `tenant`'s.
  static result<catalog_reader> open(const cluster::services& services, std::string_view tenant,
                                     std::string_view name);

  /// For jobs, which act for whoever owns the catalog, and go on after it is deleted.
  static result<catalog_reader> open_for_job(const cluster::services& services, std::string_view name);

  const cluster::services& services() const { return *services_; }
  const catalog_rules& rules() const { return *rules_; }
  const std::string& name() const { return rules_->name(); }

  result<const feed_rules*> feed(std::string_view name) const;

  /// Empty if no feed has the id.
  result<pb::ProductState> state(std::string_view id) const;

  /// Whether the product may be shown.
  result<verdict> judge(std::string_view id, const pb::ProductFacts& facts) const;

  /// Corrects a verdict reached without the `listing` rows.
  result<verdict> allow_for_listing(std::string_view id, std::uint32_t primary_feed_id, verdict found) const;

  /// When a file last listed the id without waking its product, or the start of time.
  result<instant> listed_quietly_at(std::string_view id, std::uint32_t feed_id) const;

  /// The feed's `pb::LedgerEntry` rows on one shard, by id.
  cluster::cursor ledger(cluster::shard_id shard, std::uint32_t feed_id) const;

  /// Whether the entry was written under other merge rules than these.
  bool is_stale(const pb::LedgerEntry& entry) const;

  /// The verdict on an entry's product, or nothing if there is no product.
  result<std::optional<verdict>> judge(std::string_view id, const pb::LedgerEntry& entry) const;

  /// Counts every product. It reads the primary feeds' ledgers whole.
  result<eligibility_tally> tally() const;

  /// `merged` must exist.
  pb::ProductView view(const merged_product& merged, const verdict& found) const;

  /// The view of `state`, which has no `product` if no primary feed has the id.
  result<pb::ProductView> view(std::string_view id, const pb::ProductState& state) const;

 private:
  catalog_reader(const cluster::services& services, std::shared_ptr<const catalog_rules> rules);

  const cluster::services* services_;
  std::shared_ptr<const catalog_rules> rules_;
  instant now_;
};

/// Calls `take(id, entry)` for each entry of a ledger.
status for_each_entry(cluster::cursor ledger,
                      const std::function<status(std::string_view id, const pb::LedgerEntry& entry)>& take);

/// Walks a catalog's products in the order of their ids, as they were when it was made.
class product_walk {
 public:
  /// Starts after the id `after`.
  product_walk(catalog_reader reader, std::string_view after);

  /// Moves to the next product. False at the end.
  result<bool> next();

  /// Goes back to before the catalog's first product.
  void rewind();

  const catalog_reader& reader() const { return reader_; }
  const std::string& id() const { return id_; }
  const merged_product& merged() const { return merged_; }
  const pb::ProductFacts& facts() const { return facts_; }
  const verdict& found() const { return found_; }

 private:
  void build_heap();

  catalog_reader reader_;
  std::vector<cluster::cursor> shards_;
  /// The cursors that have rows left, with the lowest id first.
  std::vector<cluster::cursor*> heap_;
  std::string id_;
  std::unique_ptr<pb::ProductState> state_ = std::make_unique<pb::ProductState>();
  merged_product merged_;
  pb::ProductFacts facts_;
  verdict found_;
};

}  // namespace vitrine::catalog
