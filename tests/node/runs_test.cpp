#include "tests/node/simulated_shop.hpp"

namespace vitrine::test {
namespace {

using namespace std::chrono_literals;

class Runs : public testing::Test, public simulated_shop {
 protected:
  pb::Run confirm(const pb::Run& held) {
    return parsed<pb::Run>(must(call("POST", "/feeds/main/runs/" + held.id() + "/confirm?wait=true")));
  }

  double entities_started() {
    return node.services()
        .metrics.counter("vitrine_entities_started_total", "Entity actors started.")
        .Value();
  }
};

std::vector<std::string> numbered_ids(int first, int last) {
  std::vector<std::string> ids;
  for (int number = first; number <= last; ++number)
    ids.push_back(fmt::format("p{}", number));
  return ids;
}

TEST_F(Runs, ASupplementalRunFailsUntilAPrimaryRunHasSucceeded) {
  put_feed("ar", R"({"kind": "supplemental"})");
  EXPECT_THAT(run("ar", "id,color\nA,blue\n").error(), testing::HasSubstr("no successful primary run"));
  run("main", mugs({"A"}));
  EXPECT_EQ(outcome_of(run("ar", "id,color\nA,blue\n")), "succeeded updated=1");
}

TEST_F(Runs, AnUnchangedRowWakesNoActor) {
  run("main", mugs(numbered_ids(1, 50)));
  node.world.settle();
  const auto before = entities_started();
  EXPECT_EQ(outcome_of(run("main", mugs(numbered_ids(1, 50)))), "succeeded unchanged=50");
  EXPECT_EQ(entities_started(), before);
}

TEST_F(Runs, TheFirstCopyOfAnIdWinsAndBothLinesAreNamed) {
  const auto ended = run_fault("main", "10_duplicates.csv");
  EXPECT_EQ(outcome_of(ended), "succeeded created=2 rejected=2");
  EXPECT_THAT(ended.issues(0).examples(1).message(), testing::HasSubstr("Line 5 repeats the id of line 3"));
  EXPECT_EQ(product("B").product().price().amount(), "7.00");
}

TEST_F(Runs, TheFirstCopyWinsAcrossSpills) {
  run("main", mugs(numbered_ids(1, 90)) + "p1,Copy,https://shop.example/,1.00 EUR\n");
  EXPECT_EQ(product("p1").product().title(), "Mug");
}

TEST_F(Runs, ACutFileChangesNothingAndAnEmptyOneIsHeldUntilConfirmed) {
  EXPECT_EQ(outcome_of(run_fault("main", "12a_full.xml")), "succeeded created=3");
  EXPECT_EQ(outcome_of(run_fault("main", "12b_cut.xml")), "failed");
  const auto held = run_fault("main", "12c_empty.xml");
  EXPECT_EQ(outcome_of(held), "held");
  EXPECT_EQ(catalog().products(), 3);
  EXPECT_EQ(outcome_of(confirm(held)), "succeeded removed=3");
  EXPECT_EQ(catalog().products(), 0);
}

TEST_F(Runs, ASecondPrimaryNeitherTakesNorRemovesTheFirstOnesProducts) {
  put_feed("de", "{}");
  run_fault("main", "13a_us.csv");
  const auto second = run_fault("de", "13b_de.csv");
  EXPECT_EQ(outcome_of(second), "succeeded rejected=1");
  EXPECT_EQ(second.issues(0).code(), "id_in_other_feed");
  EXPECT_EQ(product("A").product().title(), "Mug");
  EXPECT_EQ(catalog().products(), 2);
}

TEST_F(Runs, AHeldRunAppliesItsUpdatesAndALaterGoodRunSupersedesIt) {
  run("main", mugs({"A", "B", "C"}));
  const auto held = run("main", mugs({"A", "D"}));
  EXPECT_EQ(outcome_of(held), "held created=1 unchanged=1");
  EXPECT_EQ(outcome_of(run("main", mugs({"A", "B"}))), "succeeded unchanged=2 removed=2");
  EXPECT_EQ(get<pb::Run>("/feeds/main/runs/" + held.id()).state(), pb::Run::superseded);
  EXPECT_THAT(failure(call("POST", "/feeds/main/runs/" + held.id() + "/confirm")), testing::HasSubstr("409"));
}

TEST_F(Runs, AWrongFileIsHeldHoweverOftenItIsSentAndTheRightOneIsNot) {
  run("main", mugs({"A", "B"}));
  EXPECT_EQ(outcome_of(run("main", mugs({"X", "Y", "Z"}))), "held created=3");
  EXPECT_EQ(outcome_of(run("main", mugs({"X", "Y", "Z"}))), "held unchanged=3");
  EXPECT_EQ(outcome_of(run("main", mugs({"X", "Y", "Z"}))), "held unchanged=3");
  EXPECT_EQ(outcome_of(run("main", mugs({"A", "B"}))), "succeeded unchanged=2 removed=3");
}

TEST_F(Runs, StrippingARequiredFieldIsHeldWithNothingApplied) {
  run("main", mugs({"A", "B"}));
  const auto held =
      run("main", "id,title,link\nA,New,https://shop.example/A\nB,New,https://shop.example/B\n");
  EXPECT_THAT(held.error(), testing::HasSubstr("would take price from 2"));
  EXPECT_EQ(product("A").product().title(), "Mug");
  EXPECT_EQ(outcome_of(confirm(held)), "succeeded updated=2");
}

TEST_F(Runs, ARejectedRowKeepsItsProduct) {
  run("main", mugs({"A", "B"}));
  EXPECT_EQ(outcome_of(run("main", mugs({"A"}) + "B,one,cell,too,many\n")),
            "succeeded unchanged=1 rejected=1");
  EXPECT_TRUE(product("B").eligible());
}

TEST_F(Runs, AFooterIsRejectedAndMakesNoProduct) {
  EXPECT_EQ(outcome_of(run("main", mugs({"A"}) + "End of report\n")), "succeeded created=1 rejected=1");
}

TEST_F(Runs, ADryRunShowsTheChangesAndMakesNone) {
  run("main", mugs({"A", "B"}));
  const auto dry = run("main", mugs({"A", "C"}), "&dry_run=true");
  EXPECT_EQ(outcome_of(dry), "succeeded created=1 unchanged=1 removed=1");
  EXPECT_EQ(dry.changes_size(), 2);
  EXPECT_EQ(outcome_of(run("main", mugs({"A", "B"}))), "succeeded unchanged=2");
}

TEST_F(Runs, AFullDiskRefusesTheFileAndDamagesNothing) {
  run("main", mugs({"A"}));
  node.world.disk().room = 10;
  EXPECT_THAT(failure(call("POST", "/feeds/main/runs", mugs({"A", "B"}))), testing::HasSubstr("is full"));
  node.world.disk().room.reset();
  EXPECT_EQ(outcome_of(run("main", mugs({"A", "B"}))), "succeeded created=1 unchanged=1");
}

TEST_F(Runs, AScheduledFetchIsRetriedSurvivesARestartAndCountsAsAListing) {
  host.body = mugs({"A"});
  host.etag = "one";
  host.failures_left = 2;
  put_feed("main", R"({"url": "https://feeds.example/a.csv", "expiry_days": 1,
                       "schedule": {"at": ["03:00"], "time_zone": "Europe/Paris"}})");
  node.world.advance(2h - 1min);
  EXPECT_EQ(host.calls, 0);
  node.world.advance(2min);
  EXPECT_EQ(outcome_of(get<pb::Run>("/feeds/main/runs/1")), "succeeded created=1");

  node.kill();
  start();
  node.world.jump(25h);
  EXPECT_EQ(host.calls, 4);
  EXPECT_EQ(outcome_of(get<pb::Run>("/feeds/main/runs/2")), "succeeded unchanged=1");
  EXPECT_TRUE(product("A").eligible());
}

TEST_F(Runs, OneShopsFeedOnThreeOccasionsLosesNothing) {
  const auto folder = data_set_path("feeds");
  if (!folder)
    GTEST_SKIP() << "The public data sets are not here";
  node.kill();
  node.settings.feeds = {};
  start();
  put_feed(
      "main",
      R"json({"columns": {"Artikelnummer im Shop": "id", "Produktname": "title", "Preis (Brutto)": "price",
                                   "Produkt URL": "link"}})json");
  EXPECT_EQ(run("main", read_file(*folder / "shop_de_0_three_days_earlier.csv")).created(), 7002);
  EXPECT_EQ(run("main", read_file(*folder / "shop_de_1_full.csv")).state(), pb::Run::succeeded);
  EXPECT_EQ(run("main", read_file(*folder / "shop_de_2_header_only.csv")).state(), pb::Run::held);
  EXPECT_EQ(catalog().products(), 6986);
}

/// Sends `file` after `earlier`, cutting the power at one point after another, and checks how the run ends.
void expect_despite_power_cuts(const std::string& earlier, const std::string& file,
                               const std::string& outcome) {
  bool cut_in_time = true;
  for (std::size_t steps = 1; cut_in_time; steps += 5) {
    simulated_shop shop(steps);
    shop.run("main", earlier);
    must(shop.call("POST", "/feeds/main/runs", file));
    cut_in_time = false;
    shop.node.world.after_steps(steps, [&] {
      cut_in_time = true;
      shop.node.world.disk().cut_power();
    });
    shop.node.world.settle();
    shop.node.world.after_steps(0, {});
    shop.node.kill();
    shop.node.world.disk().restore_power();
    shop.start();
    const auto ended = shop.get<pb::Run>("/feeds/main/runs/2?wait=true");
    EXPECT_EQ(outcome_of(ended), outcome) << "after " << steps << " steps";
    EXPECT_EQ(shop.catalog().eligible(), ended.rows());
  }
}

TEST(RunRecovery, AFirstLoadEndsAsItWouldHave) {
  expect_despite_power_cuts(mugs({}), mugs(numbered_ids(1, 30)), "succeeded created=30");
}

TEST(RunRecovery, AReloadEndsAsItWouldHave) {
  expect_despite_power_cuts(mugs(numbered_ids(1, 30)),
                            mugs(numbered_ids(11, 35)) + "p10,Cup,https://shop.example/p10,7.00 EUR\n",
                            "succeeded created=5 updated=1 unchanged=20 removed=9");
}

}  // namespace
}  // namespace vitrine::test
