#include "actors/catalog/kinds.hpp"
#include "actors/catalog/merge/eligibility.hpp"
#include "actors/catalog/merge/inputs.hpp"

namespace vitrine::catalog {
namespace {

/// How long a deleted input is remembered, so that a file received before the delete cannot undo it.
constexpr auto deletion_remembered_for = std::chrono::days(30);

/// Derives the merged product from the inputs, rewrites their ledger entries, and adds the verdict to
/// `reply`.
status index_product(const pb::ProductState& state, const catalog_rules& rules, cluster::turn& turn,
                     pb::ProductReply& reply) {
  const auto merged = VITRINE_TRY(merged_product::of(state, rules));
  pb::LedgerEntry entry;
  if (merged.exists()) {
    *entry.mutable_facts() = facts_of(merged);
    const auto found = judge(turn.key(), entry.facts(), rules, turn.now());
    entry.set_eligible(found.eligible());
    reply.set_primary_feed_id(entry.facts().primary_feed_id());
    if (!found.eligible())
      *reply.mutable_verdict() = found.to_message();
  }
  entry.set_revision(rules.state().revision());
  entry.set_shared(state.inputs_size() > 1);

  for (const auto& input : state.inputs()) {
    const auto source = std::ranges::find(merged.sources(), &input, &merged_product::source::input);
    const auto sole =
        merged.exists() && source != merged.sources().end() ? merged.sole_fields(*source) : field_set{};
    entry.set_row_hash(input.row_hash());
    entry.set_has_issues(!input.issues().empty());
    entry.set_run(input.run());
    entry.set_change(input.change());
    entry.set_first_run(input.first_run());
    entry.set_touched_at(to_micros(touched_at(input)));
    entry.set_deleted(input.product().empty());
    entry.set_sole_low(sole.low);
    entry.set_sole_high(sole.high);
    turn.put(ledger_table, feed_row_key(input.feed_id(), turn.key()), to_bytes(entry));
  }
  return {};
}

pb::ProductReply withdraw(pb::ProductState& state, std::uint32_t feed_id, instant received,
                          cluster::turn& turn) {
  pb::ProductReply reply;
  if (withdraw_input(state, feed_id, received))
    reply.set_change(pb::Change::removed);
  if (find_input(state, feed_id) == nullptr) {
    turn.erase(ledger_table, feed_row_key(feed_id, turn.key()));
    turn.erase(listed_table, feed_row_key(feed_id, turn.key()));
  }
  return reply;
}

/// Takes in what the `listing` rows know, which `apply` cannot read.
pb::ProductReply refresh(pb::ProductState& state, const pb::ProductCommand& command) {
  for (auto& input : *state.mutable_inputs())
    if (input.feed_id() == command.feed_id())
      input.set_listed_at(std::max(input.listed_at(), command.received_at()));
  pb::ProductReply reply;
  reply.set_change(pb::Change::updated);
  return reply;
}

void forget_deletion_later(std::uint32_t feed_id, instant received, cluster::turn& turn) {
  pb::ProductCommand forget;
  forget.set_feed_id(feed_id);
  forget.set_received_at(to_micros(received));
  forget.mutable_withdraw();
  turn.set_timer(turn.now() + deletion_remembered_for, forget);
}

result<pb::ProductReply> apply_to_product(pb::ProductState& state, pb::ProductCommand& command,
                                          cluster::turn& turn) {
  const auto* rules = find_rules(turn.control(), turn.owner());
  if (rules == nullptr)
    return fail(no_such_catalog(turn.owner()));
  const auto* feed = command.feed_id() != 0 ? rules->feed(command.feed_id()) : rules->feed(command.feed());
  const auto received = command.received_at() != 0 ? from_micros(command.received_at()) : turn.now();

  pb::ProductReply reply;
  if (command.has_withdraw()) {
    reply = withdraw(state, feed != nullptr ? feed->id() : command.feed_id(), received, turn);
  } else if (command.has_refresh()) {
    reply = refresh(state, command);
  } else if (feed == nullptr) {
    return fail(errc::not_found, "The feed has been deleted, or was never made");
  } else if (command.action_case() == pb::ProductCommand::ACTION_NOT_SET) {
    return fail(errc::invalid, "The command names no action");
  } else {
    reply = VITRINE_TRY(change_inputs(state, command, turn.key(), *feed, *rules, received));
    turn.stores_payload(find_input(state, feed->id())->product());
    if (command.has_remove())
      forget_deletion_later(feed->id(), received, turn);
    if (!command.has_row())
      *reply.mutable_state() = state;
  }

  VITRINE_TRY(index_product(state, *rules, turn, reply));
  const bool exists = reply.primary_feed_id() != 0;
  const bool eligible = exists && !reply.has_verdict();
  const bool drifted =
      eligible != state.eligible() || (exists && state.revision() < rules->state().merge_revision());
  if (drifted || (reply.change() != pb::Change::unchanged && reply.change() != pb::Change::unmatched))
    turn.publish();
  state.set_eligible(eligible);
  state.set_revision(exists ? rules->state().revision() : 0);
  return reply;
}

result<pb::Nothing> apply_to_listing(pb::Nothing& /*state*/, pb::ListingCommand& command,
                                     cluster::turn& turn) {
  const auto time = cluster::ordered(static_cast<std::uint64_t>(command.listed_at()));
  for (const auto& id : command.ids())
    turn.put(listed_table, feed_row_key(command.feed_id(), id), time);
  return pb::Nothing{};
}

}  // namespace

cluster::kind_definition define_product() {
  auto product = cluster::define(product_kind, apply_to_product);
  product.impersonal_tables = {ledger_table, listed_table};
  return product;
}

cluster::kind_definition define_listing() {
  return cluster::define(listing_kind, apply_to_listing);
}

}  // namespace vitrine::catalog
