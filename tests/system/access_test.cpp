#include "tests/system/shop.hpp"

namespace vitrine::test {
namespace {

constexpr std::string_view studio_key = R"({"scope": "feed", "catalog": "shop", "feed": "ar"})";

TEST(Keys, OnlyHealthChecksNeedNone) {
  const node_process node;
  const api_client stranger{node.url};
  EXPECT_EQ(stranger.get("/healthz").status, 200);
  EXPECT_EQ(stranger.get("/readyz").status, 200);
  EXPECT_EQ(stranger.get("/v1/catalogs").status, 401);
  EXPECT_EQ((api_client{node.url, node.key + "0"}.put(shop).status), 401);
}

TEST(Tenants, CannotSeeOrChangeEachOthersCatalogs) {
  const node_process node;
  stock_shop(node);
  const auto before = all_products(node);
  const auto other = node.with_new_key(R"({"tenant": "other", "scope": "admin"})");

  for (const auto* path :
       {"", "/products", "/products/A", "/products/A/inputs", "/changes", "/export", "/feeds", "/feeds/main",
        "/feeds/main/products/A", "/feeds/main/runs", "/feeds/main/runs/1"})
    EXPECT_EQ(other.get(shop + path).status, 404) << path;
  for (const auto* path : {"", "/feeds/main", "/feeds/main/products/A"}) {
    EXPECT_EQ(other.patch(shop + path, "{}").status, 404) << path;
    EXPECT_EQ(other.remove(shop + path).status, 404) << path;
  }
  EXPECT_EQ(other.put(shop + "/feeds/new").status, 404);
  EXPECT_EQ(other.post(main_feed + "/runs", one_model).status, 404);
  EXPECT_EQ(other.post("/v1/keys", studio_key).status, 404);
  EXPECT_THAT(other.put(shop), is_refusal(409, "taken"));
  EXPECT_EQ(other.get("/v1/node").status, 403);
  EXPECT_EQ(all_products(node), before);

  other.put("/v1/catalogs/theirs").ok();
  EXPECT_THAT(other.get("/v1/catalogs").each("/catalogs", "/name"), ElementsAre("theirs"));
  EXPECT_THAT(node.get("/v1/catalogs").each("/catalogs", "/name"), ElementsAre("shop"));
}

TEST(StudioKey, SubmitsToItsFeedAndDoesNothingElse) {
  const node_process node;
  stock_shop(node);
  const auto studio = node.with_new_key(studio_key);
  EXPECT_THAT(load(studio, ar_feed, one_model), has_json(R"({"updated": 1})"));

  EXPECT_EQ(studio.put(ar_feed, R"({"kind": "supplemental", "overrides": ["title"]})").status, 403);
  EXPECT_EQ(studio.patch(ar_feed, R"({"fields": ["price"]})").status, 403);
  EXPECT_EQ(studio.remove(ar_feed).status, 403);
  EXPECT_EQ(studio.post(main_feed + "/runs", three_products).status, 403);
  EXPECT_EQ(studio.patch(main_feed + "/products/A", R"({"title": "Cup"})").status, 403);
  EXPECT_EQ(studio.post("/v1/keys", studio_key).status, 403);
  for (const auto* path :
       {"", "/products", "/products/A", "/products/A/inputs", "/changes", "/export", "/feeds"})
    EXPECT_EQ(studio.get(shop + path).status, 403) << path;
  EXPECT_THAT(studio.patch(ar_feed + "/products/A", R"({"color": "red"})").ok().body, Not(HasSubstr("Mug")));
}

TEST(StudioKey, CannotConfirmItsOwnHeldRun) {
  const node_process node;
  stock_shop(node);
  const auto studio = node.with_new_key(studio_key);
  load(studio, ar_feed, "id,color\nA,red\nB,green\nC,blue\n");
  ASSERT_THAT(run(studio, ar_feed, "id,color\nA,red\n"), has_json(R"({"id": "2", "state": "held"})"));
  EXPECT_EQ(studio.post(ar_feed + "/runs/2/confirm").status, 403);
  EXPECT_THAT(node.post(ar_feed + "/runs/2/confirm?wait=true"),
              has_json(R"({"state": "succeeded", "removed": 2})"));
}

TEST(StudioKey, WritesPricesOnlyOnceTheFeedListsThem) {
  const node_process node;
  stock_shop(node);
  node.patch(ar_feed, R"({"overrides": ["price", "link"]})").ok();
  const auto studio = node.with_new_key(studio_key);
  const std::string_view file =
      "id,price,sale_price,link,color\nA,1 EUR,0.90 EUR,https://studio.example/,red\n";
  const std::string_view price = R"({"price": {"amount": "2.00", "currency": "EUR"}})";

  EXPECT_THAT(load(studio, ar_feed, file).each("/issues", "/code"), Contains("field_not_allowed"));
  EXPECT_THAT(studio.put(ar_feed + "/products/A", price), is_refusal(403, "price"));
  EXPECT_THAT(studio.patch(ar_feed + "/products/A", price), is_refusal(403, "price"));
  EXPECT_THAT(studio.patch(ar_feed + "/products/A?update_mask=availability", "{}"),
              is_refusal(403, "availability"));
  EXPECT_THAT(node.get(shop + "/products/A"),
              has_json(R"({"masks": {"ar": ["color"]}, "current_price": {"amount": "9.50"}})"));

  node.patch(ar_feed, R"({"fields": ["price"]})").ok();
  load(studio, ar_feed, file);
  EXPECT_THAT(node.get(shop + "/products/A"),
              has_json(R"({"masks": {"ar": ["price"]}, "current_price": {"amount": "1.00"}})"));
  studio.patch(ar_feed + "/products/A", price).ok();
  EXPECT_EQ(node.get(shop + "/products/A")["/current_price/amount"], "2.00");
}

TEST(IdempotencyKey, ARetriedUploadIsOneRunEvenAcrossACrash) {
  node_process node;
  make_shop(node);
  const auto first = load(node.with_header("Idempotency-Key: nightly"), main_feed, three_products);
  node.stop(SIGKILL);
  node.start();
  const auto retrying = node.with_header("Idempotency-Key: nightly");
  EXPECT_EQ(load(retrying, main_feed, three_products).body, first.body);
  EXPECT_THAT(retrying.post(main_feed + "/runs?wait=true", one_model)["/detail"],
              HasSubstr("Idempotency-Key"));
  EXPECT_THAT(node.get(main_feed + "/runs").each("/runs", "/id"), ElementsAre("1"));
}

TEST(IdempotencyKey, ARetriedWriteDoesNotUndoALaterOne) {
  const node_process node;
  stock_shop(node);
  const auto retrying = node.with_header("Idempotency-Key: first");
  const auto edit = retrying.patch(main_feed + "/products/A", R"({"title": "Cup"})").ok();
  retrying.patch(shop, R"({"currency": "GBP"})").ok();
  node.patch(main_feed + "/products/A", R"({"title": "Beaker"})").ok();
  node.patch(shop, R"({"currency": "USD"})").ok();

  EXPECT_EQ(retrying.patch(main_feed + "/products/A", R"({"title": "Cup"})").body, edit.body);
  retrying.patch(shop, R"({"currency": "GBP"})").ok();
  EXPECT_EQ(node.get(shop + "/products/A")["/product/title"], "Beaker");
  EXPECT_EQ(node.get(shop)["/currency"], "USD");
}

}  // namespace
}  // namespace vitrine::test
