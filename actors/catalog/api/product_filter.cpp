#include "actors/catalog/api/product_filter.hpp"

#include "actors/catalog/values/text.hpp"

namespace vitrine::catalog {
namespace {

std::string_view text_of(const merged_product& merged, int number, std::string_view fallback = {}) {
  const auto found = std::ranges::find(merged.values(), number, &field_value::number);
  return found == merged.values().end() ? fallback : found->content;
}

bool has_issue(const product_walk& product, const std::string& code) {
  const auto among = [&](const auto& issues) {
    return std::ranges::count(issues, code, &pb::Issue::code) != 0;
  };
  return among(product.found().issues()) ||
         std::ranges::any_of(product.merged().sources(),
                             [&](const auto& each) { return among(each.input->issues()); });
}

}  // namespace

std::vector<std::string> product_filter::parameters() {
  return {"eligible", "feed", "brand", "category", "availability", "item_group_id", "issue"};
}

result<product_filter> product_filter::read(const gateway::call& call, const catalog_reader& reader,
                                            std::optional<bool> eligible_by_default) {
  product_filter filter;
  filter.eligible_ = eligible_by_default;
  if (call.query_value("eligible") == "any")
    filter.eligible_.reset();
  else if (const auto eligible = VITRINE_TRY(gateway::read_flag(call, "eligible")))
    filter.eligible_ = eligible;
  if (const auto feed = call.query_value("feed"))
    filter.feed_id_ = VITRINE_TRY(reader.feed(*feed))->id();
  if (const auto brand = call.query_value("brand"))
    filter.brand_ = fold_case(*brand);
  filter.category_ = call.query_value("category");
  filter.availability_ = call.query_value("availability");
  filter.item_group_id_ = call.query_value("item_group_id");
  filter.issue_ = call.query_value("issue");
  return filter;
}

bool product_filter::admits(const product_walk& product) const {
  const auto& merged = product.merged();
  const auto& facts = product.facts();
  const auto from_feed = [&](const merged_product::source& each) { return each.feed->id() == feed_id_; };
  return (!eligible_ || *eligible_ == product.found().eligible()) &&
         (!feed_id_ || std::ranges::any_of(merged.sources(), from_feed)) &&
         (!brand_ || *brand_ == fold_case(facts.brand())) &&
         (!category_ ||
          any_category(facts, [&](std::string_view each) { return is_within_category(each, *category_); })) &&
         (!availability_ ||
          *availability_ == text_of(merged, pb::Product::kAvailabilityFieldNumber, "in_stock")) &&
         (!item_group_id_ || *item_group_id_ == text_of(merged, pb::Product::kItemGroupIdFieldNumber)) &&
         (!issue_ || has_issue(product, *issue_));
}

}  // namespace vitrine::catalog
