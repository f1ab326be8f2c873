#include "actors/catalog/reader.hpp"

#include "actors/catalog/kinds.hpp"
#include "actors/catalog/values/money.hpp"
#include "cluster/platform/channel.hpp"

namespace vitrine::catalog {
namespace {

bool has_later_id(const cluster::cursor* left, const cluster::cursor* right) {
  return left->key() > right->key();
}

}  // namespace

catalog_reader::catalog_reader(const cluster::services& services, std::shared_ptr<const catalog_rules> rules)
    : services_(&services), rules_(std::move(rules)), now_(services.platform.clock.now()) {}

result<catalog_reader> catalog_reader::open_for_job(const cluster::services& services,
                                                    std::string_view name) {
  const auto control = services.control.get();
  const auto* rules = find_rules(*control, name);
  if (rules == nullptr)
    return fail(no_such_catalog(name));
  return catalog_reader(services, {control, rules});
}

result<catalog_reader> catalog_reader::open(const cluster::services& services, std::string_view tenant,
                                            std::string_view name) {
  auto reader = open_for_job(services, name);
  if (reader && !reader->rules().belongs_to(tenant))
    return fail(no_such_catalog(name));
  return reader;
}

result<const feed_rules*> catalog_reader::feed(std::string_view name) const {
  if (const auto* found = rules_->feed(name))
    return found;
  return fail(no_such_feed(rules_->name(), name));
}

result<pb::ProductState> catalog_reader::state(std::string_view id) const {
  const auto row = cluster::row_key(name(), product_kind.states, id);
  return from_bytes<pb::ProductState>(
      VITRINE_TRY(services_->rows.get(services_->router.shard_of(name(), id), row)).value_or(""));
}

result<verdict> catalog_reader::judge(std::string_view id, const pb::ProductFacts& facts) const {
  return allow_for_listing(id, facts.primary_feed_id(), catalog::judge(id, facts, *rules_, now_));
}

result<verdict> catalog_reader::allow_for_listing(std::string_view id, std::uint32_t primary_feed_id,
                                                  verdict found) const {
  if (!found.has(fault::not_listed))
    return found;
  if (const auto* primary = rules_->feed(primary_feed_id))
    found.set(fault::not_listed,
              primary->has_expired(VITRINE_TRY(listed_quietly_at(id, primary_feed_id)), now_));
  return found;
}

result<instant> catalog_reader::listed_quietly_at(std::string_view id, std::uint32_t feed_id) const {
  const auto row = cluster::row_key(name(), listed_table, feed_row_key(feed_id, id));
  const auto time = VITRINE_TRY(services_->rows.get(services_->router.shard_of(name(), id), row));
  return from_micros(static_cast<std::int64_t>(cluster::from_ordered<std::uint64_t>(time.value_or(""))));
}

cluster::cursor catalog_reader::ledger(cluster::shard_id shard, std::uint32_t feed_id) const {
  return services_->rows.scan(shard, cluster::row_key(name(), ledger_table, feed_row_key(feed_id)));
}

bool catalog_reader::is_stale(const pb::LedgerEntry& entry) const {
  if (entry.shared())
    return entry.revision() < rules_->state().merge_revision();
  const auto* primary = rules_->feed(entry.facts().primary_feed_id());
  return primary != nullptr && entry.revision() < primary->record.merge_revision();
}

result<std::optional<verdict>> catalog_reader::judge(std::string_view id,
                                                     const pb::LedgerEntry& entry) const {
  if (!is_stale(entry))
    return entry.has_facts() ? std::optional(VITRINE_TRY(judge(id, entry.facts()))) : std::nullopt;
  const auto stored = VITRINE_TRY(state(id));
  const auto merged = VITRINE_TRY(merged_product::of(stored, *rules_));
  return merged.exists() ? std::optional(VITRINE_TRY(judge(id, facts_of(merged)))) : std::nullopt;
}

result<eligibility_tally> catalog_reader::tally() const {
  std::vector<eligibility_tally> shards(services_->router.data_shards());
  VITRINE_TRY(cluster::in_parallel(services_->platform, shards.size(), [&](std::size_t index) -> status {
    const auto count = [&](std::string_view id, const pb::LedgerEntry& entry) -> status {
      if (!entry.deleted())
        if (const auto found = VITRINE_TRY(judge(id, entry)))
          shards[index].add(*found);
      return {};
    };
    for (const auto& each : rules_->feeds())
      if (each.is_primary())
        VITRINE_TRY(for_each_entry(ledger(index + 1, each.id()), count));
    return {};
  }));
  eligibility_tally all;
  for (const auto& part : shards)
    all.merge(part);
  return all;
}

pb::ProductView catalog_reader::view(const merged_product& merged, const verdict& found) const {
  pb::ProductView shown;
  shown.mutable_product()->ParseFromString(merged.bytes());
  shown.set_eligible(found.eligible());
  for (auto& issue : found.issues())
    *shown.add_issues() = std::move(issue);
  for (const auto& source : merged.sources()) {
    (*shown.mutable_masks())[source.feed->name()] = merged.mask(source);
    shown.mutable_issues()->MergeFrom(source.input->issues());
  }
  if (auto ignored = drop_unusable_sale(*shown.mutable_product()))
    *shown.add_issues() = std::move(*ignored);
  if (const auto* price = current_price(shown.product(), now_))
    *shown.mutable_current_price() = *price;
  return shown;
}

result<pb::ProductView> catalog_reader::view(std::string_view id, const pb::ProductState& state) const {
  const auto merged = VITRINE_TRY(merged_product::of(state, *rules_));
  if (!merged.exists())
    return pb::ProductView{};
  return view(merged, VITRINE_TRY(judge(id, facts_of(merged))));
}

status for_each_entry(cluster::cursor ledger,
                      const std::function<status(std::string_view id, const pb::LedgerEntry& entry)>& take) {
  pb::LedgerEntry entry;
  for (; ledger.valid(); ledger.next()) {
    VITRINE_TRY(from_bytes(ledger.value(), entry));
    VITRINE_TRY(take(ledger.key(), entry));
  }
  return ledger.finish();
}

product_walk::product_walk(catalog_reader reader, std::string_view after) : reader_(std::move(reader)) {
  const auto& services = reader_.services();
  const auto prefix = cluster::row_key(reader_.name(), product_kind.states);
  for (cluster::shard_id shard = 1; shard <= services.router.data_shards(); ++shard)
    shards_.push_back(services.rows.scan(shard, prefix, std::string(after) + '\0'));
  build_heap();
}

void product_walk::rewind() {
  for (auto& shard : shards_)
    shard.rewind();
  build_heap();
}

void product_walk::build_heap() {
  heap_.clear();
  for (auto& shard : shards_)
    if (shard.valid())
      heap_.push_back(&shard);
  std::ranges::make_heap(heap_, has_later_id);
}

result<bool> product_walk::next() {
  while (!heap_.empty()) {
    std::ranges::pop_heap(heap_, has_later_id);
    auto& row = *heap_.back();
    id_ = row.key();
    VITRINE_TRY(from_bytes(row.value(), *state_));
    row.next();
    if (row.valid())
      std::ranges::push_heap(heap_, has_later_id);
    else
      heap_.pop_back();

    merged_ = VITRINE_TRY(merged_product::of(*state_, reader_.rules()));
    if (merged_.exists()) {
      facts_ = facts_of(merged_);
      found_ = VITRINE_TRY(reader_.judge(id_, facts_));
      return true;
    }
  }
  for (const auto& shard : shards_)
    VITRINE_TRY(shard.finish());
  return false;
}

}  // namespace vitrine::catalog
