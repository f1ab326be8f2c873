#include "actors/catalog/merge/inputs.hpp"

#include <fmt/format.h>

#include "actors/catalog/merge/values.hpp"
#include "messages/wire.hpp"

namespace vitrine::catalog {
namespace {

using issue_list = google::protobuf::RepeatedPtrField<pb::Issue>;

const feed_rules* owning_feed(const pb::ProductState& state, const catalog_rules& rules) {
  for (const auto& input : state.inputs())
    if (const auto* feed = rules.feed(input.feed_id());
        feed != nullptr && feed->is_primary() && !input.product().empty())
      return feed;
  return nullptr;
}

/// Inputs stay in the order of their feeds' ids, so that the state does not depend on who came first.
pb::FeedInput& input_for(pb::ProductState& state, std::uint32_t feed_id) {
  auto& inputs = *state.mutable_inputs();
  const auto index = static_cast<int>(std::ranges::lower_bound(inputs, feed_id, {}, &pb::FeedInput::feed_id) -
                                      inputs.begin());
  if (index == inputs.size() || inputs[index].feed_id() != feed_id) {
    inputs.Add()->set_feed_id(feed_id);
    std::rotate(inputs.pointer_begin() + index, inputs.pointer_end() - 1, inputs.pointer_end());
  }
  return inputs[index];
}

std::string only_id(std::string_view id) {
  pb::Product product;
  product.set_id(std::string(id));
  return to_bytes(product);
}

/// Takes what `paths` cover from `changes`, values and issues alike.
status overlay(std::string& product, issue_list& issues, std::string_view changes,
               const issue_list& their_issues, const path_set& paths) {
  product = VITRINE_TRY(patch_product(product, changes, paths));
  const auto covered = [&](const pb::Issue& issue) { return paths.covers(issue.field()); };
  issues.erase(std::ranges::remove_if(issues, covered).begin(), issues.end());
  for (const auto& issue : their_issues)
    if (covered(issue))
      *issues.Add() = issue;
  return {};
}

status take_row(pb::FeedInput& input, std::string_view before, pb::ProductCommand::Row& row,
                std::int64_t received) {
  input.set_run(row.run());
  if (input.replaced_at() > received) {
    input.set_product(std::string(before));
    return {};
  }
  path_set newer;
  if (!input.patched_at().empty()) {
    auto& patches = *input.mutable_patched_at();
    for (auto patch = patches.begin(); patch != patches.end();)
      patch = patch->second > received ? (newer.add(patch->first), std::next(patch)) : patches.erase(patch);
  }
  if (!newer.empty())
    VITRINE_TRY(overlay(*row.mutable_product(), *row.mutable_issues(), before, input.issues(), newer));
  input.set_product(std::move(*row.mutable_product()));
  input.mutable_issues()->Swap(row.mutable_issues());
  input.set_row_hash(newer.empty() ? row.hash() : 0);
  input.set_listed_at(received);
  input.clear_replaced_at();
  return {};
}

void replace_whole(pb::FeedInput& input, pb::ProductCommand::Edit edit, std::int64_t received) {
  input.set_product(std::move(*edit.mutable_product()));
  input.mutable_issues()->Swap(edit.mutable_issues());
  input.clear_row_hash();
  input.clear_patched_at();
  input.set_listed_at(received);
  input.set_replaced_at(received);
}

status take_patch(pb::FeedInput& input, std::string_view base, const pb::ProductCommand::Edit& edit,
                  std::int64_t received) {
  input.set_product(std::string(base));
  VITRINE_TRY(overlay(*input.mutable_product(), *input.mutable_issues(), edit.product(), edit.issues(),
                      path_set(edit.paths())));
  input.clear_row_hash();
  for (const auto& path : edit.paths())
    (*input.mutable_patched_at())[path] = received;
  if (input.ByteSizeLong() > max_input_bytes)
    return fail(errc::too_large, "The product would be over 1 MiB",
                "Clear some of its fields, or PUT it whole");
  return {};
}

}  // namespace

result<pb::ProductReply> change_inputs(pb::ProductState& state, pb::ProductCommand& command,
                                       std::string_view id, const feed_rules& feed,
                                       const catalog_rules& rules, instant received) {
  const auto* owner = owning_feed(state, rules);
  if (feed.is_primary() && owner != nullptr && owner != &feed)
    return fail(errc::conflict, fmt::format("The id belongs to the primary feed {}", owner->name()),
                "Give the product another id, or remove it from that feed");

  auto& input = input_for(state, feed.id());
  const auto before = std::move(*input.mutable_product());
  input.clear_product();
  const auto time = to_micros(received);
  if (command.has_row()) {
    if (before.empty())
      input.set_first_run(command.row().run());
    VITRINE_TRY(take_row(input, before, *command.mutable_row(), time));
  } else if (command.has_put()) {
    replace_whole(input, std::move(*command.mutable_put()), time);
  } else if (before.empty() && (command.has_remove() || owner == nullptr)) {
    return fail(no_such_input(feed.name(), id));
  } else if (command.has_patch()) {
    VITRINE_TRY(take_patch(input, before.empty() ? only_id(id) : before, command.patch(), time));
  } else {
    replace_whole(input, {}, time);
  }

  pb::ProductReply reply;
  if (input.product() == before) {
    reply.set_change(pb::Change::unchanged);
  } else if (input.product().empty()) {
    reply.set_change(pb::Change::removed);
  } else if (before.empty() && feed.is_primary()) {
    reply.set_change(pb::Change::created);
  } else {
    reply.set_change(pb::Change::updated);
    for (auto& path : VITRINE_TRY(differing_paths(before, input.product())))
      if (path != "id")
        reply.add_changed_fields(std::move(path));
  }
  if (!feed.is_primary() && owner == nullptr && !input.product().empty())
    reply.set_change(pb::Change::unmatched);
  if (command.has_row())
    input.set_change(reply.change());
  return reply;
}

bool withdraw_input(pb::ProductState& state, std::uint32_t feed_id, instant received) {
  auto& inputs = *state.mutable_inputs();
  const auto input = std::ranges::find(inputs, feed_id, &pb::FeedInput::feed_id);
  if (input == inputs.end() || touched_at(*input) > received)
    return false;
  const bool had_values = !input->product().empty();
  inputs.erase(input);
  return had_values;
}

const pb::FeedInput* find_input(const pb::ProductState& state, std::uint32_t feed_id) {
  const auto input = std::ranges::find(state.inputs(), feed_id, &pb::FeedInput::feed_id);
  return input == state.inputs().end() ? nullptr : &*input;
}

instant touched_at(const pb::FeedInput& input) {
  auto latest = input.listed_at();
  for (const auto& [path, time] : input.patched_at())
    latest = std::max(latest, time);
  return from_micros(latest);
}

error no_such_product(std::string_view catalog, std::string_view id) {
  return {errc::not_found, fmt::format("The catalog {} has no product {}", catalog, id)};
}

error no_such_input(std::string_view feed, std::string_view id) {
  return {errc::not_found, fmt::format("The feed {} has no product {}", feed, id)};
}

}  // namespace vitrine::catalog
