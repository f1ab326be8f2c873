#include "actors/feeds/rows/dialects.hpp"

#include <algorithm>
#include <charconv>
#include <map>

#include "actors/feeds/rows/spelling.hpp"

namespace vitrine::feeds {
namespace {

constexpr alias google_aliases[] = {
    {"currency", "currency"},
    {"price currency", "price.currency"},
    {"sale price currency", "sale_price.currency"},
    {"colour", "color", fallback},
    {"link/@href", "link", fallback},
    {"link/@rel"},
    {"link/@type"},
    {"summary", "description", fallback | kept},
    {"image.url", "image_link"},
    {"image[#].url", "image_link"},
    {"video.url", "video_link"},
    {"video[#].url", "video_link"},
    {apostrophe_marker},
};

constexpr std::string_view google_ads_signatures[] = {"itemtitle", "finalurl"};
constexpr alias google_ads_aliases[] = {
    {"Item title", "title"},           {"Item description", "description"}, {"Final URL", "link"},
    {"Item category", "product_type"}, {"Final mobile URL", "mobile_link"},
};

constexpr std::string_view meta_signatures[] = {"fbproductcategory", "quantitytosellonfacebook", "image0url",
                                                "video0url"};
constexpr alias meta_aliases[] = {{"visibility", "status", fallback}};

constexpr std::string_view pinterest_signatures[] = {"adlink"};

constexpr std::string_view tiktok_signatures[] = {"skuid !id"};
constexpr alias tiktok_aliases[] = {{"sku_id", "id"}};

constexpr std::string_view cj_signatures[] = {"programname catalogname", "programname programurl"};
constexpr alias cj_aliases[] = {{"GOOGLE_PRODUCT_CATEGORY_NAME", "google_product_category", fallback | kept}};

constexpr std::string_view awin_signatures[] = {"awproductid", "awdeeplink", "merchantproductid searchprice"};
constexpr alias awin_aliases[] = {
    {"aw_product_id", "id"},
    {"merchant_product_id", "id", fallback | kept},
    {"product_name", "title"},
    {"product_short_description", "description", fallback | kept},
    {"aw_deep_link", "link"},
    {"merchant_deep_link", "link", fallback | kept},
    {"merchant_image_url", "image_link"},
    {"aw_image_url", "image_link", fallback | kept},
    {"alternate_image", "additional_image_link"},
    {"alternate_image_two", "additional_image_link[2]"},
    {"alternate_image_three", "additional_image_link[3]"},
    {"alternate_image_four", "additional_image_link[4]"},
    {"search_price", "price"},
    {"store_price", "price", fallback | kept},
    {"in_stock", "stock"},
    {"stock_quantity", "stock", fallback | kept},
    {"product_GTIN", "gtin"},
    {"ean", "gtin[1]"},
    {"upc", "gtin[2]"},
    {"isbn", "gtin[3]"},
    {"brand_name", "brand"},
    {"merchant_category", "product_type", fallback | kept},
    {"category_name", "product_type", fallback | kept},
    {"parent_product_id", "item_group_id"},
    {"Fashion:size", "size"},
    {"Fashion:material", "material"},
    {"Fashion:pattern", "pattern"},
};

constexpr std::string_view shopify_signatures[] = {"handle variantprice", "urlhandle price !id"};
constexpr alias shopify_aliases[] = {
    {"Handle", "", own, handle_input},
    {"URL handle", "", own, handle_input},
    {"Body (HTML)", "description", html},
    {"Description", "description", html},
    {"Vendor", "brand"},
    {"Type", "product_type"},
    {"Published", "", 0, published_input},
    {"Published on online store", "", 0, published_input},
    {"Option# Name", "", 0, option_name_input},
    {"Option# Value", "", own, option_value_input},
    {"Variant SKU", "attributes.sku", own},
    {"SKU", "attributes.sku", own},
    {"Variant Grams", "shipping_weight", own, {}, " g"},
    {"Weight value (grams)", "shipping_weight", own, {}, " g"},
    {"Variant Inventory Tracker", "", own, tracker_input},
    {"Inventory tracker", "", own, tracker_input},
    {"Variant Inventory Qty", "stock", own},
    {"Inventory quantity", "stock", own},
    {"Variant Inventory Policy", "", own, oversell_input},
    {"Continue selling when out of stock", "", own, oversell_input},
    {"Variant Price", "price", own},
    {"Price", "price", own},
    {"Variant Compare At Price", "compare_at_price", own},
    {"Compare-at price", "compare_at_price", own},
    {"Cost per item", "cost_of_goods_sold", own},
    {"Variant Barcode", "gtin", own},
    {"Variant Barcodes", "gtin", own},
    {"Barcode", "gtin", own},
    {"Barcodes", "gtin", own},
    {"Variant Image", "image_link", own},
    {"Variant image URL", "image_link", own},
    {"Image Src", "", own, gallery_input},
    {"Product image URL", "", own, gallery_input},
    {"Image Position"},
    {"Image Alt Text"},
    {"Google Shopping / Google Product Category", "google_product_category"},
    {"Google Shopping / Gender", "gender"},
    {"Google Shopping / Age Group", "age_group"},
    {"Google Shopping / Condition", "condition"},
    {"Google Shopping / MPN", "mpn", own},
    {"Google Shopping / Manufacturer part number (MPN)", "mpn", own},
    {"Google Shopping / Custom Label 0", "custom_label_0"},
    {"Google Shopping / Custom Label 1", "custom_label_1"},
    {"Google Shopping / Custom Label 2", "custom_label_2"},
    {"Google Shopping / Custom Label 3", "custom_label_3"},
    {"Google Shopping / Custom Label 4", "custom_label_4"},
};

constexpr std::string_view woocommerce_signatures[] = {"regularprice type name",
                                                       "regularprice visibilityincatalog"};
constexpr alias woocommerce_aliases[] = {
    {"ID", "id", own},
    {"SKU", "id", own | fallback | kept},
    {"Type", "", own, kind_input},
    {"Parent", "", own, parent_input},
    {"Name", "title"},
    {"Description", "description", html},
    {"Short description", "description", fallback | kept | html},
    {"Published", "", 0, published_input},
    {"Visibility in catalog", "", 0, visibility_input},
    {"Regular price", "price", own},
    {"Sale price", "sale_price", own},
    {"Date sale price starts", "sale_price_effective_date.start", own},
    {"Date sale price ends", "sale_price_effective_date.end", own},
    {"In stock?", "stock"},
    {"Stock", "attributes.stock", own},
    {"GTIN, UPC, EAN, or ISBN", "gtin", own},
    {"Brands", "brand"},
    {"Categories", "product_type", kept},
    {"Images", "image_link"},
    {"External URL", "link"},
    {"Shipping class", "shipping_label"},
    {"Weight (kg)", "shipping_weight", 0, {}, " kg"},
    {"Weight (g)", "shipping_weight", 0, {}, " g"},
    {"Weight (lbs)", "shipping_weight", 0, {}, " lb"},
    {"Weight (oz)", "shipping_weight", 0, {}, " oz"},
    {"Attribute # name", "", own, option_name_input},
    {"Attribute # value(s)", "", own, option_value_input},
    {"Attribute # visible"},
    {"Attribute # global"},
    {"Attribute # default"},
    // These are what a buyer pays for, so they stay out of the catalog.
    {"Download # URL"},
    {"Purchase note"},
};

constexpr dialect known_dialects[] = {
    {"shopify", shopify_signatures, shopify_aliases, row_layout::by_handle, "/products/"},
    {"woocommerce", woocommerce_signatures, woocommerce_aliases, row_layout::by_parent,
     "/?post_type=product&p="},
    {"awin", awin_signatures, awin_aliases},
    {"cj", cj_signatures, cj_aliases},
    {"tiktok", tiktok_signatures, tiktok_aliases},
    {"google_ads", google_ads_signatures, google_ads_aliases},
    {"meta", meta_signatures, meta_aliases},
    {"pinterest", pinterest_signatures},
    {"snap"},
    {"google", {}, google_aliases},
};

bool has_signature(std::string_view signature, const std::set<std::string, std::less<>>& column_keys) {
  while (!signature.empty()) {
    const auto key = signature.substr(0, signature.find(' '));
    if (key.starts_with('!') ? column_keys.contains(key.substr(1)) : !column_keys.contains(key))
      return false;
    signature.remove_prefix(std::min(key.size() + 1, signature.size()));
  }
  return true;
}

/// By dialect and column key, in which a number is '#'.
const auto& aliases_by_key() {
  static const auto index = [] {
    std::map<std::pair<const dialect*, std::string>, const alias*> made;
    for (const auto& language : known_dialects) {
      for (const auto& next : language.aliases) {
        const auto number = next.column.find('#');
        auto key = name_key(next.column.substr(0, number));
        if (number != std::string_view::npos)
          key += '#' + name_key(next.column.substr(number));
        made.emplace(std::pair(&language, key), &next);
      }
    }
    return made;
  }();
  return index;
}

}  // namespace

std::span<const dialect> dialects() {
  return known_dialects;
}

const dialect* find_dialect(std::string_view name) {
  const auto* found = std::ranges::find(known_dialects, name, &dialect::name);
  return found == std::end(known_dialects) ? nullptr : found;
}

const dialect& recognise_dialect(const std::set<std::string, std::less<>>& column_keys) {
  for (const auto& language : known_dialects)
    if (std::ranges::any_of(language.signatures, [&](auto next) { return has_signature(next, column_keys); }))
      return language;
  return dialects().back();
}

std::optional<alias_match> match_alias(const dialect& language, const std::string& column_key) {
  const auto& index = aliases_by_key();
  auto found = index.find({&language, column_key});
  std::optional<std::uint16_t> number;
  if (const auto at = column_key.find_first_of("0123456789");
      found == index.end() && at != std::string::npos) {
    const auto* end = column_key.data() + column_key.size();
    const auto* after = std::from_chars(column_key.data() + at, end, number.emplace()).ptr;
    found = index.find({&language, column_key.substr(0, at) + '#' + after});
  }
  if (found == index.end())
    return std::nullopt;
  const alias& named = *found->second;
  auto to = named.role ? target{.field = *named.role} : parse_mapped_target(named.field);
  if (!to)
    return alias_match{};
  to->is_fallback = (named.traits & fallback) != 0;
  to->is_own = (named.traits & own) != 0;
  to->flags |= (named.traits & html) != 0 ? as_html : 0;
  to->unit = named.unit;
  if (number)
    to->order = *number + 1;
  else if (to->is_fallback)
    to->order = &named - language.aliases.data();
  return alias_match{to, (named.traits & kept) != 0};
}

}  // namespace vitrine::feeds
