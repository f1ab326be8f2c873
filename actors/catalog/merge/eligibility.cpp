#include "actors/catalog/merge/eligibility.hpp"

#include <absl/strings/str_split.h>
#include <fmt/format.h>

#include "actors/catalog/values/fields.hpp"
#include "actors/catalog/values/money.hpp"

namespace vitrine::catalog {
namespace {

struct fault_text {
  fault of;
  const char* code;
  const char* field;
  const char* message;
};

constexpr fault_text fault_texts[] = {
    {fault::out_of_stock, "out_of_stock", "availability", "It is out of stock."},
    {fault::discontinued, "discontinued", "availability", "It is discontinued."},
    {fault::free, "free", "price", "Its price is zero."},
    {fault::not_active, "not_active", "status", "The shop has it as a draft, hidden or archived."},
    {fault::past_expiration_date, "expired", "expiration_date", "Its expiration date has passed."},
    {fault::not_listed, "expired", "", "Its primary feed has not listed it within the feed's expiry_days."},
    {fault::blocked, "blocked", "", "Its id, brand or category is on the catalog's block list."},
};

template <class Message>
Message parse_part(std::string_view bytes) {
  Message message;
  message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()));
  return message;
}

/// Commas both part a list and occur in names, so the text counts whole as well as in pieces.
void add_categories(const std::string& list, pb::ProductFacts& facts) {
  facts.add_further_categories(list);
  if (list.find(',') != std::string::npos)
    for (const auto piece : absl::StrSplit(list, ','))
      facts.add_further_categories(piece.data(), piece.size());
}

}  // namespace

pb::Verdict verdict::to_message() const {
  pb::Verdict message;
  message.set_faults(faults);
  message.set_missing_low(missing.low);
  message.set_missing_high(missing.high);
  return message;
}

std::vector<pb::Issue> verdict::issues() const {
  std::vector<pb::Issue> all;
  const auto add = [&](const std::string& code, std::string_view field, const std::string& message) {
    auto& issue = all.emplace_back();
    issue.set_code(code);
    issue.set_severity(pb::Issue::error);
    issue.set_field(std::string(field));
    issue.set_message(message);
  };
  for (int number = 1; !missing.empty() && number < field_set::capacity; ++number)
    if (const auto field = field_name(number); missing.has(number))
      add(fmt::format("missing_{}", field), field, fmt::format("No feed gives it a valid {}.", field));
  for (const auto& text : fault_texts)
    if (has(text.of) && (text.of != fault::not_listed || !has(fault::past_expiration_date)))
      add(text.code, text.field, text.message);
  return all;
}

pb::ProductFacts facts_of(const merged_product& merged) {
  using product = pb::Product;
  pb::ProductFacts facts;
  verdict own;
  for (const auto& [number, attribute, bytes, content] : merged.values()) {
    if (number == product::kAvailabilityFieldNumber) {
      own.set(fault::out_of_stock, content == "out_of_stock");
      own.set(fault::discontinued, content == "discontinued");
    } else if (number == product::kPriceFieldNumber) {
      own.set(fault::free, is_zero(parse_part<pb::Money>(content)));
    } else if (number == product::kStatusFieldNumber) {
      own.set(fault::not_active, content != "active");
    } else if (number == product::kExpirationDateFieldNumber) {
      facts.set_expiration_date(parse_part<product>(bytes).expiration_date());
    } else if (number == product::kBrandFieldNumber) {
      facts.set_brand(content.data(), content.size());
    } else if (number == product::kGoogleProductCategoryFieldNumber) {
      facts.set_google_product_category(content.data(), content.size());
    } else if (number == product::kProductTypeFieldNumber) {
      facts.set_product_type(content.data(), content.size());
    } else if (attribute == "additional_product_type" || attribute == "categories") {
      add_categories(parse_part<pb::Attribute>(content).value(), facts);
    }
  }
  const auto present = fields_in(merged.values());
  facts.set_present_low(present.low);
  facts.set_present_high(present.high);
  facts.set_faults(own.faults);
  facts.set_primary_feed_id(merged.primary()->feed->id());
  facts.set_listed_at(merged.primary()->input->listed_at());
  return facts;
}

verdict judge(std::string_view id, const pb::ProductFacts& facts, const catalog_rules& rules, instant now) {
  verdict found{facts.faults(), rules.required() - field_set{facts.present_low(), facts.present_high()}};
  const auto* primary = rules.feed(facts.primary_feed_id());
  found.set(fault::past_expiration_date,
            facts.expiration_date() != 0 && now >= from_micros(facts.expiration_date()));
  found.set(fault::not_listed,
            primary == nullptr || primary->has_expired(from_micros(facts.listed_at()), now));
  found.set(fault::blocked, rules.blocks(id, facts));
  return found;
}

std::optional<pb::Issue> drop_unusable_sale(pb::Product& product) {
  const auto& sale = product.sale_price();
  if (!product.has_sale_price() || !product.has_price() ||
      (sale.currency() == product.price().currency() &&
       judge_sale(sale.amount(), product.price().amount()) != sale_standing::implausible))
    return std::nullopt;
  pb::Issue issue;
  issue.set_code("sale_price_ignored");
  issue.set_field("sale_price");
  issue.set_message(
      fmt::format("The sale price {} {} is in another currency than the price, or under 5% of it.",
                  sale.amount(), sale.currency()));
  product.clear_sale_price();
  return issue;
}

void eligibility_tally::add(const verdict& one) {
  if (one.eligible())
    ++eligible_;
  else
    ++ineligible_[{one.faults, one.missing.low, one.missing.high}];
}

void eligibility_tally::merge(const eligibility_tally& other) {
  eligible_ += other.eligible_;
  for (const auto& [found, count] : other.ineligible_)
    ineligible_[found] += count;
}

std::uint64_t eligibility_tally::products() const {
  auto all = eligible_;
  for (const auto& [found, count] : ineligible_)
    all += count;
  return all;
}

std::vector<pb::ReasonCount> eligibility_tally::reasons() const {
  std::map<std::string, std::uint64_t> by_code;
  for (const auto& [found, count] : ineligible_) {
    const auto [faults, low, high] = found;
    for (const auto& issue : verdict{faults, {low, high}}.issues())
      by_code[issue.code()] += count;
  }
  std::vector<pb::ReasonCount> all;
  for (const auto& [code, count] : by_code) {
    all.emplace_back().set_code(code);
    all.back().set_count(count);
  }
  std::ranges::sort(all, {},
                    [](const pb::ReasonCount& each) { return std::pair(~each.count(), each.code()); });
  return all;
}

}  // namespace vitrine::catalog
