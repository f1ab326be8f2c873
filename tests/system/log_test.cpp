#include "tests/system/shop.hpp"

namespace vitrine::test {
namespace {

std::string digest_of(const std::string& data) {
  return output_of({"log", "digest", "--data", data});
}

TEST(Log, AReplayedExportHasTheOriginalsDigestAndProducts) {
  node_process node;
  load_example_shop(node);
  node.patch(main_feed + "/products/LH-1001", R"({"title": "Pot"})").ok();
  node.remove(main_feed + "/products/LH-1002").ok();
  const auto products = all_products(node);
  node.stop();

  const temp_folder out;
  node_process copy(node_process::not_started{});
  output_of({"log", "export", "--data", node.data(), "--out", out / "log"});
  output_of({"log", "replay", out / "log", "--data", copy.data()});
  const auto digest = digest_of(node.data());
  EXPECT_THAT(digest, testing::MatchesRegex("[0-9a-f]{32,}\n"));
  EXPECT_EQ(digest_of(copy.data()), digest);

  copy.start();
  EXPECT_EQ(all_products(copy), products);
  copy.remove(main_feed + "/products/LH-1003").ok();
  EXPECT_NE(digest_of(copy.data()), digest);
}

TEST(Log, DumpFindsAPositionThatReplayStopsAt) {
  const node_process node;
  make_shop(node);
  node.put(main_feed + "/products/A", R"({"title": "Mug"})").ok();
  node.put(main_feed + "/products/B", R"({"title": "Bowl"})").ok();
  node.put(main_feed + "/products/A", R"({"title": "Cup"})").ok();
  const temp_folder out;
  output_of({"log", "export", "--data", node.data(), "--out", out / "log"});

  const auto lines =
      output_of({"log", "dump", out / "log", "--kind", "product", "--owner", "shop", "--key", "A"});
  EXPECT_THAT(lines, AllOf(HasSubstr("Mug"), HasSubstr("Cup"), Not(HasSubstr("Bowl"))));
  const auto position = json_text{lines.substr(0, lines.find('\n'))}["/position"];
  EXPECT_THAT(output_of({"log", "dump", "--data", node.data(), "--until", position}),
              AllOf(HasSubstr("Mug"), Not(HasSubstr("Bowl"))));

  node_process copy(node_process::not_started{});
  output_of({"log", "replay", out / "log", "--data", copy.data(), "--until", position});
  copy.start();
  EXPECT_THAT(copy.get(shop + "/products").each("/products", "/product/title"), ElementsAre("Mug"));
}

TEST(Log, ReplayLeavesAFolderThatIsInUseAlone) {
  const node_process node;
  stock_shop(node);
  const temp_folder out;
  output_of({"log", "export", "--data", node.data(), "--out", out / "log"});
  const auto refused = run_program({"log", "replay", out / "log", "--data", node.data()});
  EXPECT_EQ(refused.exit_code, 1);
  EXPECT_THAT(refused.errors, HasSubstr("is not empty"));
  EXPECT_THAT(product_ids(node), ElementsAre("A", "B", "C"));
}

}  // namespace
}  // namespace vitrine::test
