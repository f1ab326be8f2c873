#include "actors/catalog/merge/merge.hpp"

namespace vitrine::catalog {

result<merged_product> merged_product::of(const pb::ProductState& state, const catalog_rules& rules) {
  merged_product merged;
  for (const auto& input : state.inputs()) {
    const auto* feed = rules.feed(input.feed_id());
    if (feed == nullptr || input.product().empty())
      continue;
    auto values = VITRINE_TRY(split_product(input.product()));
    if (!feed->fields.empty())
      std::erase_if(values, [&](const field_value& value) {
        return value.number != pb::Product::kIdFieldNumber &&
               !feed->fields.covers(value.number, value.attribute);
      });
    if (feed->is_primary())
      merged.primary_ = merged.sources_.size();
    merged.sources_.push_back({feed, &input, std::move(values)});
  }
  if (merged.exists() && merged.sources_.size() > 1)
    merged.choose_winners();
  return merged;
}

void merged_product::choose_winners() {
  enum class claim { overrides, primary, fills };
  struct candidate {
    const field_value* value;
    claim strength;
    const feed_rules* feed;
  };
  std::vector<candidate> candidates;
  for (const auto& [feed, input, values] : sources_) {
    for (const auto& value : values) {
      const bool overrides = feed->overrides.covers(value.number, value.attribute);
      candidates.push_back({&value,
                            feed->is_primary() ? claim::primary
                            : overrides        ? claim::overrides
                                               : claim::fills,
                            feed});
    }
  }
  std::ranges::sort(candidates, {}, [](const candidate& each) {
    return std::tuple(each.value->place(), each.strength, each.feed->rank);
  });

  for (auto first = candidates.begin(), end = candidates.end(); first != end;) {
    const auto last = std::find_if(
        first, end, [&](const candidate& each) { return each.value->place() != first->value->place(); });
    // An override is a right against the primary. Where the primary is silent, rank alone decides.
    const bool contested =
        std::any_of(first, last, [](const candidate& each) { return each.strength == claim::primary; });
    const auto winner =
        contested ? first : std::ranges::min_element(first, last, {}, [](const candidate& each) {
          return each.feed->rank;
        });
    values_.push_back(*winner->value);
    winners_.push_back(winner->feed);
    // The dates of a sale that lost must not limit the one that won. They sort after it.
    if (first->value->number == pb::Product::kSalePriceFieldNumber)
      end = std::remove_if(last, end, [&](const candidate& each) {
        return each.value->number == pb::Product::kSalePriceEffectiveDateFieldNumber &&
               each.feed != winner->feed &&
               std::ranges::find(first, last, each.feed, &candidate::feed) != last;
      });
    first = last;
  }
}

google::protobuf::FieldMask merged_product::mask(const source& from) const {
  google::protobuf::FieldMask mask;
  for (std::size_t i = 0; i < values().size(); ++i)
    if (winners_.empty() || winners_[i] == from.feed)
      mask.add_paths(values()[i].path());
  return mask;
}

field_set merged_product::sole_fields(const source& from) const {
  auto sole = fields_in(from.values);
  for (const auto& other : sources_)
    if (&other != &from)
      sole = sole - fields_in(other.values);
  return sole;
}

}  // namespace vitrine::catalog
