#include <set>
#include <sstream>

#include <gmock/gmock.h>

#include "actors/catalog/values/money.hpp"
#include "tests/actors/feeds/rows/loading.hpp"
#include "tests/support/files.hpp"

namespace vitrine::test {
namespace {

result<loaded_feed> try_fault(std::string_view name, std::string_view feed_json = "{}") {
  return try_load(read_file(source_path("tests/data/feed-faults") / name), settings_from(feed_json));
}

loaded_feed fault(std::string_view name, std::string_view feed_json = "{}") {
  return must(try_fault(name, feed_json));
}

TEST(FeedFaults, AByteOrderMarkIsNoPartOfTheHeader) {
  const auto loaded = fault("01_bom.csv");
  EXPECT_EQ(loaded["A"].title(), "Mug");
  EXPECT_TRUE(loaded.issues.empty());
}

TEST(FeedFaults, TheShippingPriceIsNotThePrice) {
  const auto loaded = fault("02_namespaces.xml");
  EXPECT_EQ(spelled(loaded["A"].price()), "9.50 EUR");
  EXPECT_EQ(spelled(loaded["B"].price()), "7.00 EUR");
  EXPECT_EQ(loaded["B"].title(), "Cup");
}

TEST(FeedFaults, CdataIsKeptAsWrittenAndAnItemWithoutIdRejected) {
  const auto loaded = fault("03_cdata.xml");
  EXPECT_EQ(loaded["A"].description(), "&lt;p&gt;Gr&#246;n kopp&lt;/p&gt;");
  EXPECT_EQ(loaded["B"].description(), "x[y[0]]> 1");
  EXPECT_THAT(loaded.codes(), testing::ElementsAre("4 missing_id"));
}

TEST(FeedFaults, MalformedXmlFailsWithItsLine) {
  for (const auto* name : {"04_ampersand.xml", "05_control.xml"})
    EXPECT_THAT(failure(try_fault(name)), testing::HasSubstr("ine 2"));
}

TEST(FeedFaults, OnlyTheAmbiguousPriceNeedsASetting) {
  const auto loaded = fault("07_prices.tsv");
  std::vector<std::string> prices;
  std::ranges::transform(loaded.products, std::back_inserter(prices), spelled, &pb::Product::price);
  EXPECT_THAT(prices, testing::ElementsAre("45.00 DKK", "1299.95 EUR", "1450.00 USD", "", "1.299 KWD"));
  EXPECT_THAT(loaded.codes(), testing::ElementsAre("5 ambiguous_price"));
  EXPECT_EQ(spelled(fault("07_prices.tsv", R"({"decimal_mark": "."})")["D"].price()), "1299.00 EUR");
}

TEST(FeedFaults, NoCurrencyIsAssumed) {
  EXPECT_THAT(fault("08_no_currency.xml").codes(), testing::ElementsAre("2 missing_currency"));
  EXPECT_EQ(spelled(fault("08_no_currency.xml", R"({"currency": "SEK"})")["A"].price()), "10.20 SEK");
}

TEST(FeedFaults, IdsAndGtinsStayText) {
  const auto loaded = fault("09_gtin.csv");
  EXPECT_EQ(loaded["0017"].gtin(), "036000291452");
  EXPECT_EQ(loaded["17"].gtin(), "036000291452");
  EXPECT_EQ(loaded["90.750"].gtin(), "");
  EXPECT_EQ(loaded["90.75"].gtin(), "4006381333931");
  EXPECT_THAT(loaded.codes(), testing::ElementsAre("3 gtin_lost_zero", "4 invalid_gtin"));
}

TEST(FeedFaults, SalesEndWhenTheySay) {
  const auto loaded = fault("11_sale.csv");
  const auto paid = [&](std::string_view id, std::string_view time) {
    return catalog::current_price(loaded[id], parse_rfc3339(time).value())->amount();
  };
  EXPECT_EQ(paid("A", "2030-03-02T22:30:00Z"), "15.00");
  EXPECT_EQ(paid("A", "2030-03-02T23:30:00Z"), "20.00");
  EXPECT_EQ(paid("B", "2030-03-02T23:59:59Z"), "15.00");
  EXPECT_EQ(paid("B", "2030-03-03T00:00:00Z"), "20.00");
  EXPECT_EQ(catalog::current_price(loaded["C"], {}), &loaded["C"].price());
}

/// The settings that a file needs, by the start of its name. The others need none.
std::string_view settings_for(std::string_view file) {
  constexpr std::pair<std::string_view, std::string_view> needed[] = {
      {"shopify", R"({"currency": "USD", "shop_url": "https://shop.example"})"},
      {"woocommerce", R"({"currency": "USD", "shop_url": "https://shop.example"})"},
      {"hotels",
       R"({"encoding": "windows-1251", "columns": {"hotel_id": "id", "name": "title", "url": "link"}})"},
      {"affiliate_de",
       R"({"currency": "EUR", "item_path": "products/product",
           "columns": {"name": "title", "url": "link", "value": "price"}})"},
      {"affiliate_da", R"({"currency": "DKK", "item_path": "produkter/produkt",
                           "columns": {"produktid": "id", "produktnavn": "title",
                           "nypris": "price", "vareurl": "link", "lagerantal": "stock"}})"},
      {"yandex",
       R"({"item_path": "shop/offers/offer", "columns": {"@id": "id", "name": "title", "url": "link",
                     "currencyId": "currency", "picture": "image_link"}})"},
      {"shop_de", R"json({"columns": {"Artikelnummer im Shop": "id", "Produktname": "title",
                      "Preis (Brutto)": "price", "Produkt URL": "link", "Inventory": "stock"}})json"},
      {"catalog_fi",
       R"({"currency": "EUR", "columns": {"Numero": "id", "Nimi": "title", "Hinta": "price"}})"},
      {"catalog_en", R"({"currency": "USD"})"},
  };
  for (const auto& [start, settings] : needed)
    if (file.starts_with(start))
      return settings;
  return "{}";
}

std::vector<std::string> split_on(char mark, const std::string& text) {
  std::vector<std::string> pieces;
  std::istringstream in(text);
  for (std::string piece; std::getline(in, piece, mark);)
    pieces.push_back(piece);
  return pieces;
}

void expect_products(const loaded_feed& loaded, const std::vector<std::string>& expected) {
  const bool counts_groups = loaded.summary.dialect == "shopify";
  std::set<std::string> ids;
  std::set<std::string> groups;
  for (const auto& product : loaded.products) {
    ids.insert(product.id());
    groups.insert(product.item_group_id());
  }
  EXPECT_EQ(loaded.products.size(), counts_groups ? 1121 : std::stoul(expected[2]));
  EXPECT_EQ(counts_groups ? groups.size() : ids.size(), std::stoul(expected[3]));
  if (counts_groups)
    EXPECT_EQ(ids.size(), 1121U);
  if (loaded.products.empty())
    return;
  const auto& first = loaded.products.front();
  EXPECT_EQ(first.id(), expected[4]);
  EXPECT_EQ(first.title(), expected[5]);
  auto amount = expected[6].substr(0, expected[6].find(' '));
  std::ranges::replace(amount, ',', '.');
  EXPECT_EQ(first.price().amount(),
            amount.empty() || amount.find('.') != std::string::npos ? amount : amount + ".00");
}

TEST(RealFeeds, EachGivesItsProducts) {
  const auto list = data_set_path("feeds/expected.tsv");
  if (!list)
    GTEST_SKIP() << "The public data sets are absent";
  const auto lines = split_on('\n', read_file(*list));
  ASSERT_GT(lines.size(), 20U);
  for (const auto& line : std::span(lines).subspan(1)) {
    const auto expected = split_on('\t', line);
    // A list of categories, not a feed.
    if (expected[0].starts_with("taxonomy"))
      continue;
    SCOPED_TRACE(expected[0]);
    const auto loaded =
        try_load(read_file(list->parent_path() / expected[0]), settings_from(settings_for(expected[0])));
    EXPECT_TRUE(loaded) << failure(loaded);
    if (loaded)
      expect_products(*loaded, expected);
  }
}

}  // namespace
}  // namespace vitrine::test
