#include "actors/catalog/merge/merge.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "actors/catalog/kinds.hpp"
#include "actors/catalog/merge/inputs.hpp"
#include "tests/node/simulated_shop.hpp"
#include "tests/support/replay_fixture.hpp"

namespace vitrine::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const std::vector<std::string> model_paths{"title", "brand", "color", "attributes.finish",
                                           "attributes.glaze"};

struct model_feed {
  std::string name;
  int priority = 0;
  std::set<std::string> overrides{};
  /// The paths in its latest row. Each value is the feed's name.
  std::set<std::string> sends{};
};

/// The rule as the manual states it. The first feed is the primary.
std::string model_winner(std::vector<model_feed> feeds, const std::string& path) {
  const auto primary = feeds.front();
  feeds.erase(feeds.begin());
  std::ranges::sort(feeds, {}, [](const model_feed& feed) { return std::pair(-feed.priority, feed.name); });
  for (const auto& feed : feeds)
    if (feed.sends.contains(path) && (!primary.sends.contains(path) || feed.overrides.contains(path)))
      return feed.name;
  return primary.sends.contains(path) ? primary.name : "";
}

std::set<std::string> some_paths() {
  std::set<std::string> paths;
  for (const auto& path : model_paths)
    if (*rc::gen::element(true, false))
      paths.insert(path);
  return paths;
}

pb::ProductCommand model_row(const model_feed& feed) {
  pb::Product product;
  product.set_id("A");
  for (const auto& path : feed.sends) {
    if (path.starts_with("attributes.")) {
      product.add_attributes()->set_name(path.substr(11));
      product.mutable_attributes()->rbegin()->set_value(feed.name);
    } else {
      must(from_json(fmt::format(R"({{"{}": "{}"}})", path, feed.name), product));
    }
  }
  pb::ProductCommand command;
  command.mutable_row()->set_product(to_bytes(product));
  return command;
}

RC_GTEST_PROP(Merge, FollowsTheModelWhateverTheOrderOfArrival, ()) {
  std::vector<model_feed> feeds{{"main"}, {"studio"}, {"agency"}, {"labels"}};
  pb::CatalogState settings;
  for (auto& feed : feeds) {
    auto& record = *settings.add_feeds();
    record.set_id(settings.feeds_size());
    record.set_name(feed.name);
    if (&feed == &feeds.front())
      continue;
    feed.priority = *rc::gen::element(-1, 0, 1);
    feed.overrides = some_paths();
    record.mutable_settings()->set_kind(pb::FeedSettings::supplemental);
    record.mutable_settings()->set_priority(feed.priority);
    record.mutable_settings()->mutable_overrides()->Assign(feed.overrides.begin(), feed.overrides.end());
  }
  const catalog::catalog_rules rules("shop", settings);

  pb::ProductState state;
  auto arrivals = *rc::gen::container<std::vector<int>>(rc::gen::element(0, 1, 2, 3));
  arrivals.insert(arrivals.begin() + *rc::gen::inRange<int>(0, static_cast<int>(arrivals.size()) + 1), 0);
  for (auto time = simulation::start; const int index : arrivals) {
    feeds[index].sends = some_paths();
    auto row = model_row(feeds[index]);
    must(catalog::change_inputs(state, row, "A", *rules.feed(feeds[index].name), rules, time += duration{1}));
  }

  const auto merged = must(catalog::merged_product::of(state, rules));
  for (const auto& path : model_paths) {
    const auto winner = model_winner(feeds, path);
    const auto value = std::ranges::find(merged.values(), path, &catalog::field_value::path);
    RC_ASSERT((value == merged.values().end()) == winner.empty());
    RC_ASSERT(winner.empty() || value->content.ends_with(winner));
    for (const auto& source : merged.sources())
      RC_ASSERT((std::ranges::count(merged.mask(source).paths(), path) == 1) ==
                (source.feed->name() == winner));
  }
}

class Merging : public testing::Test, public simulated_shop {
 protected:
  Merging() {
    put_feed("ar", R"({"kind": "supplemental"})");
    run("main", mugs({"A", "B"}));
  }
};

TEST_F(Merging, SupplementalValueReturnsWhenPrimaryDropsTheField) {
  run("ar", "id,color\nA,blue\n");
  run("main",
      "id,title,link,price,color\nA,Mug,https://shop.example/A,9.50 "
      "EUR,red\nB,Mug,https://shop.example/B,9.50 EUR,\n");
  EXPECT_EQ(product("A").product().color(), "red");
  EXPECT_THAT(mask_of(product("A"), "ar"), IsEmpty());
  EXPECT_EQ(get<pb::InputList>("/products/A/inputs").inputs(1).lost().color(), "blue");

  run("main", mugs({"A", "B"}));
  EXPECT_EQ(product("A").product().color(), "blue");
  EXPECT_THAT(mask_of(product("A"), "ar"), ElementsAre("color"));
}

TEST_F(Merging, AnUnmatchedRowAppliesOnceTheProductAppears) {
  EXPECT_EQ(outcome_of(run("ar", "id,glaze\nC,matt\n")), "succeeded unmatched=1");
  EXPECT_THAT(failure(call("GET", "/products/C")), HasSubstr("404"));
  run("main", mugs({"A", "B", "C"}));
  EXPECT_THAT(mask_of(product("C"), "ar"), ElementsAre("attributes.glaze"));
  EXPECT_EQ(outcome_of(run("ar", "id,glaze\nC,matt\n")), "succeeded unchanged=1");
}

TEST_F(Merging, ChangedOverridesApplyAtOnceToProductsAndCounts) {
  run("ar", "id,price\nA,0.00 EUR\n");
  EXPECT_EQ(catalog().eligible(), 2);
  put_feed("ar", R"({"overrides": ["price"]})");
  EXPECT_EQ(catalog().eligible(), 1);
  EXPECT_THAT(issues_of(product("A")), testing::Contains("free"));
}

TEST_F(Merging, DeletingAFeedWithdrawsItsValuesAndANamesakeInheritsNothing) {
  run("ar", "id,color\nA,blue\n");
  must(call("DELETE", "/feeds/ar"));
  put_feed("ar", R"({"kind": "supplemental"})");
  EXPECT_EQ(product("A").product().color(), "");
  node.world.settle();
  EXPECT_EQ(node.state(catalog::product_kind, "shop", "A").inputs_size(), 1);
}

TEST_F(Merging, APatchHoldsUntilAFileReceivedAfterItListsTheProduct) {
  const auto upload_began = node.world.now();
  must(call("PATCH", "/feeds/main/products/A?update_mask=title", R"({"title": "Patched"})"));
  next_arrival = upload_began;
  run("main", mugs({"A", "B"}));
  EXPECT_EQ(product("A").product().title(), "Patched");
  EXPECT_EQ(outcome_of(run("main", mugs({"A", "B"}))), "succeeded updated=1 unchanged=1");
  EXPECT_EQ(product("A").product().title(), "Mug");
}

TEST_F(Merging, AnEarlierFileUndoesNeitherADeleteNorAPut) {
  const auto upload_began = node.world.now();
  must(call("DELETE", "/feeds/main/products/A"));
  must(call("PUT", "/feeds/main/products/C", R"({"title": "Cup"})"));
  next_arrival = upload_began;
  run("main", mugs({"A", "B"}));
  EXPECT_THAT(failure(call("GET", "/products/A")), HasSubstr("404"));
  EXPECT_EQ(product("C").product().title(), "Cup");
}

TEST_F(Merging, TheBlockListSurvivesRunsAndPuts) {
  must(call("PATCH", "", R"({"blocked": {"brands": ["ACME"], "categories": ["home>Kitchen"]}})"));
  must(call("PUT", ""));
  run("ar", "id,brand,product_type\nA,Acme,\nB,,Home > Kitchen > Mugs\n");
  EXPECT_THAT(issues_of(product("A")), ElementsAre("blocked"));
  EXPECT_THAT(issues_of(product("B")), ElementsAre("blocked"));
  EXPECT_EQ(run("main", mugs({"A", "B"})).eligible(), 0);
}

TEST_F(Merging, TheBlockListSeesEveryCategoryOfAProduct) {
  must(call("PATCH", "", R"({"blocked": {"categories": ["Knives"]}})"));
  run("ar", "id,product_type,product_type,product_type\nA,Sale,New,Knives > Chef\nB,Sale,New,Mugs\n");
  EXPECT_THAT(issues_of(product("A")), testing::Contains("blocked"));
  EXPECT_EQ(catalog().eligible(), 1);
}

TEST_F(Merging, TheDatesOfASaleThatLostDoNotLimitTheOneThatWon) {
  must(call("PATCH", "/feeds/main/products/A", R"({"sale_price": {"amount": "8.00", "currency": "EUR"}})"));
  run("ar", "id,sale_price,sale_price_effective_date\nA,5.00 EUR,2020-01-01/2020-01-02\n");
  EXPECT_EQ(product("A").current_price().amount(), "8.00");
}

TEST_F(Merging, ASalePriceFromAnotherFeedIsHeldToTheSameRules) {
  run("ar", "id,sale_price\nA,0.10 EUR\nB,5.00 USD\n");
  for (const auto* id : {"A", "B"}) {
    EXPECT_FALSE(product(id).product().has_sale_price());
    EXPECT_THAT(issues_of(product(id)), ElementsAre("sale_price_ignored"));
  }
}

TEST_F(Merging, AWriteThatChangesNothingStillPublishesAnExpiry) {
  const auto* const expiring = R"({"title": "Cup", "link": "https://shop.example/c",
      "price": {"amount": "1.00", "currency": "EUR"}, "expiration_date": "2030-01-01T00:01:00Z"})";
  must(call("PUT", "/feeds/main/products/C", expiring));
  const auto token = get<pb::ChangeList>("/changes?from=now").next_page_token();
  node.world.advance(std::chrono::minutes(2));
  must(call("PUT", "/feeds/main/products/C", expiring));
  EXPECT_EQ(get<pb::ChangeList>("/changes?page_token=" + token).changes_size(), 1);
}

TEST_F(Merging, ProductsExpireThirtyDaysAfterTheyWereLastListed) {
  using std::chrono::days;
  node.world.jump(days(20));
  put_feed("main", R"({"mode": "update"})");
  EXPECT_EQ(outcome_of(run("main", mugs({"A"}))), "succeeded unchanged=1");
  const auto token = get<pb::ChangeList>("/changes?from=now").next_page_token();
  node.world.jump(days(5));
  const auto later = get<pb::ChangeList>("/changes?page_token=" + token).next_page_token();
  node.world.jump(days(5));
  EXPECT_TRUE(product("A").eligible());
  EXPECT_THAT(issues_of(product("B")), ElementsAre("expired"));
  EXPECT_EQ(catalog().eligible(), 1);
  const auto changes = get<pb::ChangeList>("/changes?page_token=" + later);
  ASSERT_THAT(changes.changes(), testing::Contains(testing::Property(&pb::ChangeList::Item::id, "B")));
}

TEST_F(Merging, ASaleAppliesOnlyWithinItsWindow) {
  put_feed("sales", "{}");
  must(call("DELETE", "/feeds/main"));
  run_fault("sales", "11_sale.csv");
  node.world.jump(*parse_rfc3339("2030-03-02T22:30:00Z") - node.world.now());
  EXPECT_EQ(product("A").current_price().amount(), "15.00");
  node.world.jump(std::chrono::hours(1));
  EXPECT_EQ(product("A").current_price().amount(), "20.00");
  EXPECT_EQ(product("B").current_price().amount(), "15.00");
  EXPECT_EQ(product("C").current_price().amount(), "20.00");
}

class CatalogReplay : public replay_fixture {
 protected:
  CatalogReplay() : replay_fixture(node::all_kinds()) {}
};

TEST_F(CatalogReplay, ATypedLogGivesAProductItsInputsAndRefusesASecondPrimary) {
  load(R"({"kind": "catalog", "owner": "shop", "command": {"put": {}}}
{"kind": "catalog", "owner": "shop", "command": {"put_feed": {"name": "us"}}}
{"kind": "catalog", "owner": "shop", "command": {"put_feed": {"name": "de"}}}
{"kind": "product", "owner": "shop", "key": "A", "command": {"feed": "us", "row": {"product": {"id": "A", "title": "Mug"}}}}
{"kind": "product", "owner": "shop", "key": "A", "command": {"feed": "de", "row": {"product": {"id": "A", "title": "Becher"}}}})");
  EXPECT_EQ(must(reply(catalog::product_kind, 4)).change(), pb::Change::created);
  EXPECT_THAT(failure(reply(catalog::product_kind, 5)), HasSubstr("belongs to the primary feed us"));
  EXPECT_EQ(state(catalog::product_kind, "shop", "A").inputs_size(), 1);
  EXPECT_THAT(pending_mail(), testing::Contains(is_command(catalog::sweeper_kind, "", R"({"sweep": {}})")));
}

TEST_F(CatalogReplay, ACrashingProductIsRestartedAndItsNeighboursDoNotNotice) {
  auto kinds = node::all_kinds();
  struct fragile final : cluster::entity {
    std::unique_ptr<entity> real;
    int* crashes_left = nullptr;
    status apply(std::string_view stored, cluster::turn& turn) override {
      if (turn.key() == "A" && (*crashes_left)-- > 0)
        throw std::runtime_error("planted");
      return real->apply(stored, turn);
    }
  };
  int crashes_left = 0;
  int started = 0;
  auto& product = *std::ranges::find(kinds, "product", &cluster::kind_definition::name);
  product.make = [&, make = product.make] {
    ++started;
    auto made = std::make_unique<fragile>();
    made->real = make();
    made->crashes_left = &crashes_left;
    return made;
  };
  simulated_node one(kinds);
  one.settings.storage.shards = 1;
  must(one.send(catalog::catalog_kind, "shop", "", R"({"put": {}})"));
  must(one.send(catalog::catalog_kind, "shop", "", R"({"put_feed": {"name": "main"}})"));
  const auto* const put = R"({"feed": "main", "put": {"product": {"title": "Mug"}}})";
  must(one.send(catalog::product_kind, "shop", "A", put));
  must(one.send(catalog::product_kind, "shop", "B", put));

  crashes_left = 1;
  EXPECT_EQ(must(one.send(catalog::product_kind, "shop", "A", put)).change(), pb::Change::unchanged);
  EXPECT_EQ(must(one.send(catalog::product_kind, "shop", "B", put)).change(), pb::Change::unchanged);
  EXPECT_EQ(started, 3);
}

}  // namespace
}  // namespace vitrine::test
