#include "tests/system/shop.hpp"

namespace vitrine::test {
namespace {

TEST(MainJob, TwoFeedsGoInAndAMergedProductComesOut) {
  const node_process node;
  EXPECT_EQ(node.put(shop, R"({"currency": "EUR"})").status, 200);
  EXPECT_EQ(node.put(main_feed, R"({"kind": "primary", "columns": {"Preis": "price"}})").status, 200);
  EXPECT_EQ(node.put(ar_feed, R"({"kind": "supplemental", "priority": 0, "overrides": []})").status, 200);

  EXPECT_THAT(
      run(node, main_feed, "id,title,link,Preis,availability\nA,Mug,https://shop.example/a,9.5,in stock\n"),
      has_json(R"({"state": "succeeded", "error": "", "rows": 1, "created": 1, "updated": 0,
                  "unchanged": 0, "removed": 0, "rejected": 0, "unmatched": 0, "eligible": 1})"));
  EXPECT_THAT(run(node, ar_feed, one_model + "Z,https://studio.example/z.glb,gloss\n"),
              has_json(R"({"state": "succeeded", "rows": 2, "updated": 1, "unmatched": 1})"));

  EXPECT_THAT(node.get(shop + "/products/A"), has_json(R"({
      "product": {"id": "A", "title": "Mug", "price": {"amount": "9.50", "currency": "EUR"},
                  "availability": "in_stock", "virtual_model_link": "https://studio.example/a.glb",
                  "attributes": {"glaze": "matt"}},
      "masks": {"main": ["id", "title", "link", "price", "availability"],
                "ar": ["virtual_model_link", "attributes.glaze"]},
      "eligible": true, "issues": []})"));
  EXPECT_THAT(node.get(shop), has_json(R"({"products": 1, "eligible": 1})"));
  EXPECT_THAT(node.get(shop + "/products?eligible=true"),
              has_json(R"({"products": [{"product": {"id": "A"}}], "next_page_token": ""})"));
}

TEST(MainJob, ABadRowIsRejectedAloneWithItsLine) {
  const node_process node;
  make_shop(node);
  const auto ended = load(node, main_feed, three_products + ",Vase,https://shop.example/d,3,in_stock,Kiln\n");
  EXPECT_THAT(ended, has_json(R"({"rows": 4, "created": 3, "rejected": 1, "eligible": 2,
      "issues": [{"severity": "error", "count": 1, "examples": [{"line": 5, "field": "id"}]}],
      "ineligible": [{"code": "out_of_stock", "count": 1}]})"));
}

TEST(MainJob, TheExampleShopLoadsAsItsReadmeSays) {
  const node_process node;
  load_example_shop(node);
  EXPECT_THAT(node.get(shop), has_json(R"({"products": 238, "eligible": 228})"));
  EXPECT_THAT(node.get(ar_feed + "/runs/1"), has_json(R"({"rows": 66, "rejected": 0, "unmatched": 1})"));
  EXPECT_THAT(node.get(shop + "/products/LH-1001").each("/masks/ar"),
              ElementsAre("virtual_model_link", "attributes.ar_placement"));
  EXPECT_THAT(node.get(shop + "/products/LH-1064").each("/issues", "/code"), Contains("missing_price"));
  EXPECT_THAT(node.get(shop + "/products/LH-1069").each("/issues", "/field"), Contains("gtin"));
  EXPECT_EQ(node.get(shop + "/products/LH-1208").ok()["/product/sale_price"], "(absent)");
  EXPECT_EQ(node.get(shop + "/products/LH-2001").status, 404);
}

TEST(Products, ArePutPatchedAndDeletedWithoutAFile) {
  const node_process node;
  make_shop(node);
  const auto input = main_feed + "/products/a%2Fb%20%C3%A9";
  const auto merged = shop + "/products/a%2Fb%20%C3%A9";
  node.put(input, R"({"title": "Mug", "link": "https://shop.example/a", "price": {"amount": "9.5"},
                      "color": "red"})")
      .ok();
  EXPECT_THAT(node.get(merged), has_json(R"({"eligible": true,
      "product": {"id": "a/b é", "price": {"amount": "9.50", "currency": "EUR"}}})"));

  const auto patched = node.patch(input + "?update_mask=price,color",
                                  R"({"price": {"amount": "8.00", "currency": "EUR"}, "title": "Unmasked"})");
  EXPECT_THAT(patched, has_json(R"({"product": {"title": "Mug", "price": {"amount": "8.00"}}})"));
  EXPECT_EQ(patched["/product/color"], "(absent)");
  EXPECT_EQ(node.get(merged).body, patched.body);

  node.remove(input).ok();
  EXPECT_THAT(node.get(merged), is_refusal(404, "a/b é"));
}

TEST(Products, APatchHoldsUntilAFileListsTheProduct) {
  const node_process node;
  stock_shop(node);
  node.patch(main_feed + "/products/A?update_mask=availability", R"({"availability": "out_of_stock"})").ok();
  EXPECT_THAT(product_ids(node, "eligible=true"), ElementsAre("B"));
  EXPECT_THAT(load(node, main_feed, three_products), has_json(R"({"updated": 1, "unchanged": 2})"));
  EXPECT_THAT(product_ids(node, "eligible=true"), ElementsAre("A", "B"));
}

TEST(Products, AWrongEditIsRefusedByNameAndChangesNothing) {
  const node_process node;
  stock_shop(node);
  const auto before = all_products(node);
  const auto input = main_feed + "/products/A";
  EXPECT_THAT(node.put(input, R"({"titel": "Cup"})"), is_refusal(400, "titel"));
  EXPECT_THAT(node.put(input, R"({"id": "B"})"), is_refusal(400, "id"));
  EXPECT_THAT(node.patch(input + "?update_mask=cost", "{}"), is_refusal(400, "cost"));
  EXPECT_THAT(node.patch(input, R"({"price": {"amount": "cheap"}})"), is_refusal(400, "cheap"));
  EXPECT_THAT(node.patch(main_feed + "/products/Z", R"({"title": "Cup"})"), is_refusal(404, "Z"));
  EXPECT_EQ(all_products(node), before);
}

TEST(Feeds, PutReplacesSettingsAndPatchMergesThemAndProductsStay) {
  const node_process node;
  stock_shop(node);
  node.put(main_feed, R"({"encoding": "windows-1251", "columns": {"Preis": "price"}})").ok();
  EXPECT_THAT(node.patch(main_feed, R"({"mode": "update", "columns": {"Name": "title"}})"),
              has_json(R"({"mode": "update", "encoding": "windows-1251",
                           "columns": {"Preis": "price", "Name": "title"}})"));
  EXPECT_THAT(node.put(main_feed), has_json(R"({"kind": "primary", "mode": "replace", "encoding": ""})"));
  EXPECT_THAT(node.put(main_feed, R"({"kind": "supplemental"})"), is_refusal(409, "kind"));
  EXPECT_THAT(node.put(main_feed, R"({"colums": {}})"), is_refusal(400, "colums"));
  EXPECT_THAT(product_ids(node), ElementsAre("A", "B", "C"));
}

TEST(Feeds, DeletingOneWithdrawsItsValues) {
  const node_process node;
  stock_shop(node);
  const auto before = all_products(node);
  load(node, ar_feed, one_model);
  ASSERT_NE(all_products(node), before);

  node.remove(ar_feed).ok();
  EXPECT_EQ(all_products(node), before);
  EXPECT_THAT(node.get(ar_feed), is_refusal(404, "ar"));
  node.remove(main_feed).ok();
  EXPECT_THAT(node.get(shop), has_json(R"({"products": 0, "feeds": []})"));
}

TEST(Catalogs, PutKeepsProductsAndTheBlockListAndPatchClearsIt) {
  const node_process node;
  stock_shop(node);
  EXPECT_THAT(node.patch(shop, R"({"blocked": {"ids": ["A"]}})"),
              has_json(R"({"currency": "EUR", "products": 3, "eligible": 1})"));
  EXPECT_THAT(node.put(shop), has_json(R"({"currency": "", "products": 3, "eligible": 1})"));
  EXPECT_THAT(node.patch(shop, R"({"blocked": null})"), has_json(R"({"eligible": 2})"));
  EXPECT_THAT(node.put(shop, R"({"currency": "EURO"})"), is_refusal(400, "EURO"));
}

TEST(Catalogs, OneMadeUnderADeletedOnesNameIsEmpty) {
  const node_process node;
  stock_shop(node);
  node.remove(shop).ok();
  EXPECT_THAT(node.get(shop + "/products/A"), is_refusal(404, "shop"));
  EXPECT_THAT(node.get("/v1/catalogs").each("/catalogs"), IsEmpty());

  make_shop(node);
  EXPECT_THAT(node.get(shop), has_json(R"({"products": 0, "feeds": ["main"]})"));
  EXPECT_THAT(node.get(main_feed + "/runs").each("/runs"), IsEmpty());
  EXPECT_THAT(load(node, main_feed, three_products), has_json(R"({"created": 3})"));
}

/// The values at `pointer` in the list `name`, over all pages of two.
words in_pages_of_two(const api_client& client, const std::string& path, const std::string& name,
                      std::string_view pointer) {
  words all;
  std::string token;
  do {
    const auto page = client.get(fmt::format("{}/{}?page_size=2&page_token={}", path, name, token)).ok();
    const auto values = page.each('/' + name, pointer);
    EXPECT_LE(values.size(), 2);
    all.insert(all.end(), values.begin(), values.end());
    token = page["/next_page_token"];
  } while (!token.empty());
  return all;
}

TEST(Lists, PagesGiveEachItemOnceInOrder) {
  const node_process node;
  stock_shop(node);
  load(node, main_feed, three_products);
  load(node, main_feed, three_products);
  node.put(shop + "/feeds/outlet").ok();
  node.put("/v1/catalogs/attic").ok();
  node.put("/v1/catalogs/yard").ok();
  EXPECT_THAT(in_pages_of_two(node, shop, "products", "/product/id"), ElementsAre("A", "B", "C"));
  EXPECT_THAT(in_pages_of_two(node, shop, "feeds", "/name"), ElementsAre("ar", "main", "outlet"));
  EXPECT_THAT(in_pages_of_two(node, main_feed, "runs", "/id"), ElementsAre("3", "2", "1"));
  EXPECT_THAT(in_pages_of_two(node, "/v1", "catalogs", "/name"), ElementsAre("attic", "shop", "yard"));
}

TEST(Lists, FiltersNarrowTheProductsTogether) {
  const node_process node;
  stock_shop(node);
  load(node, ar_feed, one_model);
  node.patch(main_feed + "/products/B", R"({"product_type": "Kitchen > Bowls", "item_group_id": "bowls"})")
      .ok();
  EXPECT_THAT(product_ids(node, "eligible=false"), ElementsAre("C"));
  EXPECT_THAT(product_ids(node, "brand=kiln"), ElementsAre("A", "B"));
  EXPECT_THAT(product_ids(node, "brand=kiln&feed=ar"), ElementsAre("A"));
  EXPECT_THAT(product_ids(node, "category=Kitchen"), ElementsAre("B"));
  EXPECT_THAT(product_ids(node, "item_group_id=bowls"), ElementsAre("B"));
  EXPECT_THAT(product_ids(node, "availability=out_of_stock"), ElementsAre("C"));
  EXPECT_THAT(product_ids(node, "issue=out_of_stock&brand=kiln"), IsEmpty());
  EXPECT_THAT(node.get(shop + "/products?colour=red"), is_refusal(400, "colour"));
}

TEST(Export, EachFormatLoadsBackToTheSameProducts) {
  const node_process node;
  load_example_shop(node);
  node.put(main_feed + "/products/007",
           R"({"title": "=1+1, \"quoted\" & <odd>", "link": "https://shop.example/7",
      "price": {"amount": "1200", "currency": "JPY"}, "product_highlight": ["One, two", "Three"],
      "shipping": [{"country": "DE", "price": {"amount": "4.90", "currency": "EUR"}}],
      "attributes": {"glaze": "matt"}})")
      .ok();
  const auto eligible = node.get(shop + "/export").ok().body;
  ASSERT_EQ(std::ranges::count(eligible, '\n'), 229);

  for (const auto* format : {"jsonl", "rss", "csv"}) {
    const auto copy = fmt::format("/v1/catalogs/{}", format);
    node.put(copy).ok();
    node.put(copy + "/feeds/main").ok();
    load(node, copy + "/feeds/main", node.get(shop + "/export?format=" + format).ok().body);
    EXPECT_EQ(all_products(node, copy), eligible) << format;
  }
}

}  // namespace
}  // namespace vitrine::test
