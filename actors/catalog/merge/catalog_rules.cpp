#include "actors/catalog/merge/catalog_rules.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include "actors/catalog/values/text.hpp"

namespace vitrine::catalog {
namespace {

constexpr std::uint32_t default_expiry_days = 30;

const path_set& guarded_fields() {
  static const path_set fields(std::initializer_list<std::string_view>{"price",
                                                                       "sale_price",
                                                                       "sale_price_effective_date",
                                                                       "cost_of_goods_sold",
                                                                       "installment",
                                                                       "subscription_cost",
                                                                       "loyalty_program",
                                                                       "shipping",
                                                                       "tax",
                                                                       "unit_pricing_measure",
                                                                       "unit_pricing_base_measure",
                                                                       "availability",
                                                                       "availability_date",
                                                                       "status",
                                                                       "pause",
                                                                       "expiration_date",
                                                                       "link",
                                                                       "mobile_link",
                                                                       "canonical_link",
                                                                       "ads_redirect"});
  return fields;
}

std::string comparable_name(std::string_view name) {
  return fold_case(std::string(absl::StripAsciiWhitespace({name.data(), name.size()})));
}

/// Each level is followed by '>', so that an ancestor is a prefix.
std::string comparable_category(std::string_view category) {
  std::string path;
  for (const auto level : absl::StrSplit(absl::string_view(category.data(), category.size()), '>'))
    path.append(comparable_name({level.data(), level.size()})).push_back('>');
  return path;
}

}  // namespace

bool feed_rules::may_write(std::string_view path, bool restricted) const {
  if (path == "id")
    return true;
  return fields.empty() ? !restricted || !guarded_fields().covers(path) : fields.covers(path);
}

bool feed_rules::has_expired(instant listed_at, instant now) const {
  const auto days = settings().has_expiry_days() ? settings().expiry_days() : default_expiry_days;
  return days != 0 && now >= std::max(listed_at, from_micros(record.listed_at())) + std::chrono::days(days);
}

catalog_rules::catalog_rules(std::string_view name, pb::CatalogState state)
    : name_(name), state_(std::move(state)) {
  std::vector<const pb::FeedRecord*> ranked;
  for (const auto& record : state_.feeds())
    ranked.push_back(&record);
  auto by_id = ranked;
  std::ranges::sort(by_id, {}, &pb::FeedRecord::id);
  const auto standing = [](const pb::FeedRecord* record) {
    return std::pair(-std::int64_t{record->settings().priority()}, std::string_view(record->name()));
  };
  std::ranges::sort(ranked, {}, standing);
  for (const auto* record : by_id) {
    const auto rank = std::ranges::lower_bound(ranked, standing(record), {}, standing) - ranked.begin();
    feeds_.push_back({*record, static_cast<std::size_t>(rank), path_set(record->settings().overrides()),
                      path_set(record->settings().fields())});
  }

  const auto& settings = state_.settings();
  required_ = path_set(settings.required()).fields();
  blocked_ids_.insert(settings.blocked().ids().begin(), settings.blocked().ids().end());
  for (const auto& brand : settings.blocked().brands())
    blocked_brands_.insert(comparable_name(brand));
  for (const auto& category : settings.blocked().categories())
    blocked_categories_.insert(comparable_category(category));
}

const feed_rules* catalog_rules::feed(std::uint32_t id) const {
  const auto found = std::ranges::lower_bound(feeds_, id, {}, &feed_rules::id);
  return found != feeds_.end() && found->id() == id ? &*found : nullptr;
}

const feed_rules* catalog_rules::feed(std::string_view name) const {
  const auto found = std::ranges::find(feeds_, name, &feed_rules::name);
  return found != feeds_.end() ? &*found : nullptr;
}

bool catalog_rules::blocks(std::string_view id, const pb::ProductFacts& facts) const {
  return (!blocked_ids_.empty() && blocked_ids_.contains(id)) ||
         (!blocked_brands_.empty() && blocked_brands_.contains(comparable_name(facts.brand()))) ||
         (!blocked_categories_.empty() &&
          any_category(facts, std::bind_front(&catalog_rules::blocks_category, this)));
}

bool catalog_rules::blocks_category(std::string_view category) const {
  const auto path = comparable_category(category);
  for (auto end = path.find('>'); end != std::string::npos; end = path.find('>', end + 1))
    if (blocked_categories_.contains(path.substr(0, end + 1)))
      return true;
  return false;
}

std::vector<std::string> default_required_fields() {
  return {"title", "link", "price"};
}

bool is_within_category(std::string_view category, std::string_view ancestor) {
  return comparable_category(category).starts_with(comparable_category(ancestor));
}

}  // namespace vitrine::catalog
