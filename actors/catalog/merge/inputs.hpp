#pragma once

#include "actors/catalog/merge/catalog_rules.hpp"
#include "messages/error.hpp"

// How files and calls change one feed's input to a product. Whatever was received later wins, in whatever
// order the two reach the product.

namespace vitrine::catalog {

constexpr std::size_t max_input_bytes = 1 << 20;

/// Applies `command`, received at `received`, to the inputs of the product `id`. It takes the command's
/// bytes. The reply has only `change` and `changed_fields`, which describe the feed's input.
result<pb::ProductReply> change_inputs(pb::ProductState& state, pb::ProductCommand& command,
                                       std::string_view id, const feed_rules& feed,
                                       const catalog_rules& rules, instant received);

/// Drops a feed's input unless it is newer than `received`, and says whether it had values.
bool withdraw_input(pb::ProductState& state, std::uint32_t feed_id, instant received);

const pb::FeedInput* find_input(const pb::ProductState& state, std::uint32_t feed_id);

/// When the feed last said anything about the product.
instant touched_at(const pb::FeedInput& input);

error no_such_product(std::string_view catalog, std::string_view id);
error no_such_input(std::string_view feed, std::string_view id);

}  // namespace vitrine::catalog
