#include <gmock/gmock.h>

#include "tests/actors/feeds/rows/loading.hpp"

namespace vitrine::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

std::string only_product(std::string_view bytes, std::string_view feed_json = "{}") {
  const auto loaded = load(bytes, feed_json);
  EXPECT_THAT(loaded.codes(), IsEmpty());
  EXPECT_EQ(loaded.products.size(), 1U);
  return to_json(loaded.products.at(0));
}

TEST(Rows, HeadersAndWordsMayBeInAnyCaseOrSpacing) {
  EXPECT_EQ(only_product("ID,Sale_ Price,imageLink,AVAILABILITY,Glaze Type,Currency,Adult\n"
                         "007,5,HTTPS://a.example/a b.jpg,In Stock, matt ,eur,FALSE\n"),
            product_json(R"({"id": "007", "sale_price": {"amount": "5.00", "currency": "EUR"}, "adult": false,
              "image_link": "https://a.example/a%20b.jpg", "availability": "in_stock",
              "attributes": {"glaze_type": "matt"}})"));
}

TEST(Rows, RepeatsComeFromCommasOrFromRepeatedColumns) {
  EXPECT_EQ(
      only_product(
          "id\tpromotion_id\tproduct_highlight\tproduct_highlight\timage[1].url\timage[0].url\n"
          "A\tx, y\tLight, warm\tSoft\thttps://a.example/w_1,h_2,https://a.example/3\thttps://a.example/1\n"),
      product_json(R"({"id": "A", "promotion_id": ["x", "y"], "product_highlight": ["Light, warm", "Soft"],
              "image_link": "https://a.example/1",
              "additional_image_link": ["https://a.example/w_1,h_2", "https://a.example/3"]})"));
}

TEST(Rows, AStructureReadsTheSameInEveryNotation) {
  const auto expected = product_json(R"({"id": "A", "shipping": [
      {"country": "DE", "price": {"amount": "4.95", "currency": "EUR"}},
      {"country": "AT", "price": {"amount": "6.00", "currency": "EUR"}}]})");
  const auto* rss =
      "<rss><channel><item><id>A</id><shipping><country>DE</country><price>4.95 EUR</price></shipping>"
      "<shipping><price currency='EUR'>6</price><country>AT</country></shipping></item></channel></rss>";
  for (const auto* file :
       {"id\tshipping\nA\tDE:::4,95 EUR,AT:::6 EUR\n", "id,shipping\nA,DE:::4.95 EUR;AT:6 EUR\n",
        "id,shipping(price:country),shipping(country:price)\nA,4.95 EUR:DE,AT:6 EUR\n", rss,
        R"([{"id": "A", "shipping": [{"country": "DE", "price": "4.95 EUR"},
            {"country": "AT", "price": {"amount": 6, "currency": "EUR"}}]}])"})
    EXPECT_EQ(only_product(file), expected) << file;
}

TEST(Rows, AnAvailabilityThatIsNotUnderstoodIsNeverInStock) {
  for (const auto* text :
       {"sold out", "0", "no", "-1", "https://schema.org/OutOfStock", "ausverkauft", "not in stock"})
    EXPECT_EQ(load(fmt::format("id,availability\nA,{}\n", text))["A"].availability(), "out_of_stock") << text;
  const auto loaded = load("id,availability\nA,true\nB,maybe\n");
  EXPECT_EQ(loaded["A"].availability(), "in_stock");
  EXPECT_THAT(loaded.codes(), ElementsAre("2 unusual_availability", "3 invalid_availability"));
  EXPECT_EQ(loaded.issues[0].severity(), pb::Issue::error);
}

TEST(Rows, ABadValueIsDroppedAndItsProductKept) {
  const auto loaded =
      load("id,title,link,condition,shipping\nA,Mug,javascript:alert(1),burning,DE:::cheap\n");
  EXPECT_EQ(to_json(loaded["A"]), product_json(R"({"id": "A", "title": "Mug"})"));
  EXPECT_THAT(loaded.codes(), ElementsAre("2 invalid_link", "2 invalid_price", "2 invalid_value"));
}

TEST(Rows, ASaleIsDroppedWhenTooLowOrWithoutItsDates) {
  const auto loaded =
      load("id,price,sale_price,sale_price_effective_date\nA,100 EUR,4.99,\nB,100 EUR,80,spring\n");
  EXPECT_FALSE(loaded["A"].has_sale_price());
  EXPECT_FALSE(loaded["B"].has_sale_price());
  EXPECT_THAT(loaded.codes(), ElementsAre("2 sale_price_too_low", "3 invalid_date"));
}

TEST(Rows, UnusableRowsAreRejectedAloneAndStillListTheirIds) {
  const auto loaded =
      load(fmt::format("id,title,link\nA,Mug,,extra\n,Cup\nC,{}\nD,,https://a.example/{}x\nE,{}\n",
                       std::string(1'100'000, 'a'), std::string(400'000, ' '), std::string(900'000, 'a')));
  EXPECT_THAT(loaded.rejected_ids, ElementsAre("A", "C", "D"));
  EXPECT_THAT(loaded.codes(),
              ElementsAre("2 malformed_row", "3 missing_id", "4 row_too_large", "5 row_too_large"));
  EXPECT_EQ(loaded.summary.rows, 5U);
  EXPECT_EQ(loaded.summary.rejected_without_id, 1U);
  EXPECT_EQ(loaded["E"].title().size(), 900'000U);
}

TEST(Rows, TheHashFollowsValuesAndSettingsButNotColumnOrder) {
  const auto hash = [](std::string_view file, std::string_view feed = "{}") {
    return load(file, feed).hashes.at(0);
  };
  const auto first = hash("id,title,x,y\nA,Mug,1,2\n");
  EXPECT_EQ(hash("y,Title,brand,x,id\n2,Mug,,1,A\n"), first);
  EXPECT_NE(hash("id,title,x,y\nA,Mug,2,1\n"), first);
  EXPECT_NE(hash("id,brand,x,y\nA,Mug,1,2\n"), first);
  for (const auto* feed : {R"({"currency": "EUR"})", R"({"decimal_mark": ","})", R"({"date_order": "dmy"})",
                           R"({"time_zone": "Asia/Tokyo"})"})
    EXPECT_NE(hash("id,title,x,y\nA,Mug,1,2\n", feed), first) << feed;
}

TEST(Rows, ForbiddenFieldsAreLeftOutByEveryRoute) {
  auto settings = settings_from(
      R"({"columns": {"qty": "stock"}, "rules": [{"field": "link", "default": "https://a.example"}]})");
  settings.may_write = [](std::string_view path) {
    return path == "image_link" || path == "attributes.glaze";
  };
  const auto loaded =
      must(try_load("id,price,qty,glaze,other,image_link\n"
                    "A,1 EUR,0,matt,x,\"https://a.example/1,https://a.example/2\"\n",
                    settings));
  EXPECT_EQ(
      to_json(loaded["A"]),
      product_json(R"({"id": "A", "image_link": "https://a.example/1", "attributes": {"glaze": "matt"}})"));
  EXPECT_THAT(loaded.codes(), AllOf(testing::SizeIs(4), testing::Each("2 field_not_allowed")));
}

TEST(Rows, WithoutAnIdColumnTheErrorShowsTheMappingToWrite) {
  for (const auto* file : {"Name,Artikelnummer\nMug,1\n", R"([{"Name": "Mug", "Artikelnummer": 1}])"})
    EXPECT_THAT(failure(try_load(file, {})), AllOf(HasSubstr(R"("Name", "Artikelnummer")"),
                                                   HasSubstr(R"({"columns": {"Artikelnummer": "id"}})")));
}

TEST(Rows, AMappedColumnBeatsTheDialect) {
  EXPECT_EQ(only_product("id,SKU,title,cost\n1,A,Mug,3\n", R"({"columns": {"sku": "id", "cost": ""}})"),
            product_json(R"({"id": "A", "title": "Mug", "attributes": {"id": "1"}})"));
}

TEST(Rules, ApplyInOrder) {
  const auto loaded =
      load("sku,title,description,brand\n1,Mug [old],<p>Big &amp; blue</p>,\n2,Cup,,TEST\n", R"({"rules": [
      {"field": "id", "template": "eu-{attributes.sku}"}, {"field": "brand", "default": "Acme"},
      {"field": "title", "replace": {"pattern": " \\[(\\w+)\\]", "with": ", \\1"}},
      {"field": "description", "strip_html": true},
      {"field": "short_title", "template": "{brand}: {description}"},
      {"field": "brand", "exclude_where": {"equals": "test"}}]})");
  EXPECT_EQ(to_json(loaded["eu-1"]),
            product_json(R"({"id": "eu-1", "title": "Mug, old", "description": "Big & blue",
      "brand": "Acme", "short_title": "Acme: Big & blue", "attributes": {"sku": "1"}})"));
  EXPECT_EQ(loaded.summary.rows, 1U);
  EXPECT_EQ(loaded.summary.excluded, 1U);
}

TEST(Rules, CannotGrowARowWithoutBound) {
  auto settings = settings_from(R"({"rules": [{"field": "title", "template": "{title}{title}{title}"}]})");
  for (int i = 0; i < 100; ++i)
    *settings.feed.add_rules() = settings.feed.rules(0);
  EXPECT_THAT(must(try_load("id,title\nA,Mug\n", settings)).codes(), ElementsAre("2 row_too_large"));
}

TEST(Settings, AreRefusedByName) {
  for (const auto& [feed, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {R"({"columns": {"a": "prize"}})", "prize"},
           {R"({"dialect": "ebay"})", "shopify"},
           {R"({"time_zone": "Mars/Base"})", "time_zone"},
           {R"({"currency": "Euro"})", "ISO 4217"},
           {R"({"shop_url": "shop.example"})", "shop_url"},
           {R"({"encoding": "morse"})", "morse"},
           {R"({"rules": [{"field": "title"}]})", "In rule 1"},
           {R"({"rules": [{"field": "title", "template": "{nme}"}]})", "nme"},
           {R"({"rules": [{"field": "title", "replace": {"pattern": "("}}]})", "RE2"}})
    EXPECT_THAT(failure(feeds::check_row_settings(parsed<pb::FeedSettings>(feed))), HasSubstr(cause));
}

TEST(Dialects, AreRecognisedFromTheColumns) {
  for (const auto& [name, header] : std::initializer_list<std::pair<const char*, const char*>>{
           {"google", "id,title"},
           {"tiktok", "sku_id,title"},
           {"cj", "ID,TITLE,PROGRAM_NAME,CATALOG_NAME"},
           {"pinterest", "id,title,ad_link"},
           {"meta", "id,title,fb_product_category"},
           {"awin", "aw_product_id,product_name"},
           {"google_ads", "ID,Item title"}}) {
    const auto loaded = load(fmt::format("{}\nA,Mug\n", header));
    EXPECT_EQ(loaded.summary.dialect, name);
    EXPECT_EQ(loaded["A"].title(), "Mug");
  }
}

TEST(Dialects, ShopifyVariantsInheritFromTheirProductInAnyOrder) {
  const auto loaded = load(
      "Handle,Title,Body (HTML),Published,Option1 Name,Option1 Value,Variant Inventory Tracker,"
      "Variant Inventory Qty,Variant Price,Variant Compare At Price,Image Src\n"
      "mug,,,,,Green,shopify,2,9,,\n"
      "cup,Cup,,false,Title,Default Title,,0,7,,\n"
      "mug,Mug,<p>Big</p>,true,Color,Blue,shopify,0,9,12,https://a.example/1\n"
      "mug,,,,,,,,,,https://a.example/2\n",
      R"({"currency": "EUR", "shop_url": "https://shop.example/"})");
  EXPECT_EQ(loaded.products.size(), 3U);
  EXPECT_EQ(to_json(loaded["mug:Blue"]),
            product_json(R"({"id": "mug:Blue", "title": "Mug", "description": "Big",
      "link": "https://shop.example/products/mug", "image_link": "https://a.example/1", "item_group_id": "mug",
      "additional_image_link": ["https://a.example/2"], "availability": "out_of_stock", "status": "active",
      "price": {"amount": "12.00", "currency": "EUR"}, "sale_price": {"amount": "9.00", "currency": "EUR"},
      "color": "Blue", "variant_option": [{"name": "Color", "value": "Blue"}]})"));
  EXPECT_EQ(loaded["mug:Green"].title(), "Mug");
  EXPECT_FALSE(loaded["mug:Green"].has_sale_price());
  EXPECT_EQ(loaded["cup"].availability(), "in_stock");
  EXPECT_EQ(loaded["cup"].status(), "hidden");
}

constexpr std::string_view woocommerce_file =
    "ID,Type,SKU,Name,Published,In stock?,Regular price,Categories,Parent,Attribute 1 name,Attribute 1 "
    "value(s)\n"
    "8,variation,,Mug - Red,1,backorder,9,,mug,Color,Red\n"
    "7,variable,mug,Mug,'-1,1,,\"Cups\\, mugs > Tea, Gifts\",,Color,\"Red, Blue\"\n";

TEST(Dialects, WooCommerceVariationsInheritFromALaterParent) {
  const auto variation =
      load(woocommerce_file, R"({"currency": "EUR", "shop_url": "https://shop.example"})")["8"];
  EXPECT_EQ(variation.status(), "draft");
  EXPECT_EQ(variation.item_group_id(), "7");
  EXPECT_EQ(variation.product_type(), "Cups, mugs > Tea");
  EXPECT_EQ(variation.availability(), "backorder");
  EXPECT_EQ(variation.color(), "Red");
  EXPECT_EQ(variation.link(), "https://shop.example/?post_type=product&p=7");
}

TEST(Dialects, HeldParentsHaveALimit) {
  feeds::row_settings settings;
  settings.limits.max_lookup_bytes = 100;
  EXPECT_THAT(failure(try_load(woocommerce_file, settings)), HasSubstr("max_lookup_bytes"));
}

TEST(Normalise, SpellsValuesAsAFileWouldAndRefusesWhatAFileWouldLose) {
  auto product = parsed<pb::Product>(
      R"({"price": {"amount": "1.299"}, "availability": "In Stock", "gtin": "36000291452"})");
  const auto settings = settings_from(R"({"currency": "EUR"})");
  EXPECT_EQ(must(normalise_product(product, settings)).at(0).code(), "gtin_lost_zero");
  EXPECT_EQ(to_json(product), product_json(R"({"price": {"amount": "1.299", "currency": "EUR"},
      "availability": "in_stock", "gtin": "036000291452"})"));
  product.set_link("shop.example/mug");
  EXPECT_EQ(
      failure(normalise_product(product, settings)),
      R"(`link` is refused: "shop.example/mug" is not a web address. Write it in full, from https:// or http:// on.)");
}

}  // namespace
}  // namespace vitrine::test
