#include <array>

#include <pty.h>
#include <unistd.h>

#include "tests/support/file_server/file_server.hpp"
#include "tests/system/shop.hpp"

namespace vitrine::test {
namespace {

program_result import_text(const api_client& client, std::string_view text, words flags = {}) {
  const temp_folder folder;
  write_file(folder / "feed", text);
  flags.insert(flags.begin(), {"import", "shop", folder / "feed"});
  return run_program(std::move(flags), {"VITRINE_URL=" + client.url, "VITRINE_API_KEY=" + client.key});
}

/// Also expects that it leaves no temporary file behind.
program_result check_text(std::string_view text, words flags = {}) {
  const temp_folder folder;
  const temp_folder scratch;
  write_file(folder / "feed", text);
  flags.insert(flags.begin(), {"check", folder / "feed"});
  auto ended = run_program(std::move(flags), {"TMPDIR=" + scratch.path().string()});
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
  return ended;
}

TEST(Import, MakesTheCatalogAndFeedsAndSummarisesTheRun) {
  const node_process node;
  const auto summary = output_of(
      {"import", "shop", source_path("examples/shop.csv"), "--url", node.url + "/", "--data", node.data()});
  EXPECT_THAT(summary, AllOf(HasSubstr("succeeded"), HasSubstr("238  created"), HasSubstr("228  eligible"),
                             HasSubstr("line 70, id LH-1069"), HasSubstr("9  out_of_stock")));

  const json_text studio{
      output_of({"import", "shop", source_path("examples/studio.xml"), "--feed", "ar", "--supplemental",
                 "--json", "--url", node.url, "--key-file", node.data() + "/admin.key"})};
  EXPECT_EQ(studio.body, node.get(ar_feed + "/runs/1").body);
  EXPECT_EQ(node.get(ar_feed)["/kind"], "supplemental");
}

TEST(Import, KeepsExistingSettings) {
  const node_process node;
  make_shop(node, R"({"columns": {"Preis": "price"}})");
  EXPECT_EQ(import_text(node, "id,Preis\nA,2\n").exit_code, 0);
  EXPECT_EQ(import_text(node, "id,price\nB,3\n", {"--feed", "outlet"}).exit_code, 0);
  EXPECT_THAT(node.get(shop + "/products").each("/products", "/product/price"),
              ElementsAre(R"({"amount":"2.00","currency":"EUR"})", R"({"amount":"3.00","currency":"EUR"})"));
}

TEST(Import, ExitCodesTellHeldFromFailed) {
  const node_process node;
  stock_shop(node);
  const auto held = import_text(node, three_products.substr(0, three_products.find("B,Bowl")));
  EXPECT_EQ(held.exit_code, 3);
  EXPECT_THAT(held.output, HasSubstr(node.url + main_feed + "/runs/2/confirm"));
  const auto failed = import_text(node, "id,title\nA,\"Mug\n");
  EXPECT_EQ(failed.exit_code, 4);
  EXPECT_THAT(failed.output, HasSubstr(node.get(main_feed + "/runs/3")["/error"]));
}

TEST(Import, ADryRunShowsChangesAndMakesNone) {
  const node_process node;
  stock_shop(node);
  const auto ended = import_text(node, three_products + "D,Vase,https://shop.example/d,3,,\n", {"--dry-run"});
  EXPECT_THAT(ended.output, AllOf(HasSubstr("1  created"), HasSubstr("created  D")));
  EXPECT_THAT(product_ids(node), ElementsAre("A", "B", "C"));
}

TEST(Import, WorksWithAStudiosKey) {
  const node_process node;
  stock_shop(node);
  const auto studio = node.with_new_key(R"({"scope": "feed", "catalog": "shop", "feed": "ar"})");
  EXPECT_EQ(import_text(studio, one_model, {"--feed", "ar"}).exit_code, 0);
  EXPECT_THAT(product_ids(node, "feed=ar"), ElementsAre("A"));
}

TEST(Import, ExplainsWhyItStartsNoRun) {
  const node_process node;
  EXPECT_THAT(import_text(node, one_model, {"--supplemental"}).errors,
              HasSubstr("Import its primary feed first"));
  stock_shop(node);
  const file_server not_a_node;
  for (const auto& [ended, cause] :
       {std::pair{import_text(node, one_model, {"--supplemental"}), "primary feed"},
        {import_text(node, ""), "is empty"},
        {import_text(node, one_model, {"--feed", "../ar"}), "../ar"},
        {import_text({node.url}, one_model), "VITRINE_API_KEY"},
        {import_text({node.url, "wrong"}, one_model), "key"},
        {import_text({not_a_node.url(""), "any"}, one_model), "not as a node does"}}) {
    EXPECT_EQ(ended.exit_code, 1) << cause;
    EXPECT_THAT(ended.errors, HasSubstr(cause));
  }
  EXPECT_THAT(node.get(main_feed + "/runs").each("/runs", "/id"), ElementsAre("1"));
}

TEST(Import, DrawsABarOnATerminalAndPlainLinesElsewhere) {
  const node_process node;
  EXPECT_THAT(import_text(node, three_products).errors,
              AllOf(HasSubstr("sending 100%\n"), Not(HasSubstr("\r"))));

  int screen = 0;
  int device = 0;
  std::array<char, 256> name{};
  ASSERT_EQ(openpty(&screen, &device, name.data(), nullptr, nullptr), 0);
  program importing(
      {"import", "other", source_path("examples/shop.csv"), "--url", node.url, "--data", node.data()}, {},
      name.data());
  EXPECT_EQ(importing.exit_code(), 0);
  close(device);
  std::string drawn;
  for (char byte = 0; read(screen, &byte, 1) == 1;)
    drawn += byte;
  close(screen);
  EXPECT_THAT(drawn, AllOf(HasSubstr("####] 100%"), testing::EndsWith("\r\x1b[K")));
}

TEST(Check, ReportsWhatARealRunDoes) {
  const auto file = read_file(source_path("examples/shop.csv"));
  const node_process node;
  make_shop(node);
  const auto real = load(node, main_feed, file);
  const json_text checked{check_text(file, {"--json"}).output};
  for (const auto* part :
       {"/state", "/rows", "/created", "/rejected", "/eligible", "/issues", "/ineligible", "/format"})
    EXPECT_EQ(checked[part], real[part]) << part;
  EXPECT_THAT(check_text(file).output, AllOf(HasSubstr("would load"), HasSubstr("line 70, id LH-1069")));
}

TEST(Check, TakesTheFeedsSettingsAsFlagsJsonOrAFile) {
  const std::string_view file = "Nr;Name;link;Preis\n1;Gr\xfcn;https://shop.example/1;9,50\n";
  const auto unmapped = check_text(file, {"--encoding", "latin1"});
  EXPECT_EQ(unmapped.exit_code, 4);
  EXPECT_THAT(unmapped.output, HasSubstr("Nr"));

  const temp_folder folder;
  const std::string settings = R"({"encoding": "latin1", "columns": {"Nr": "id", "Name": "title"}})";
  write_file(folder / "settings.json", settings);
  for (const auto& given : {settings, (folder / "settings.json").string()})
    EXPECT_THAT(
        check_text(file, {"--settings", given, "--currency", "EUR", "--column", "Preis=price"}).output,
        HasSubstr("1  eligible"));
  const auto wrong = check_text(file, {"--encoding", "latin99"});
  EXPECT_EQ(wrong.exit_code, 1);
  EXPECT_THAT(wrong.errors, HasSubstr("latin99"));
}

TEST(Check, TakesASupplementalFile) {
  const auto ended = check_text(one_model, {"--settings", R"({"kind": "supplemental"})"});
  EXPECT_EQ(ended.exit_code, 0);
  EXPECT_THAT(ended.output, AllOf(HasSubstr("1  accepted"), Not(HasSubstr("eligible"))));
}

TEST(Check, KeepsNoReserveOfDiskSpace) {
  EXPECT_EQ(check_text(three_products, {"--set", "storage.min_free_bytes=1000TiB"}).exit_code, 0);
}

TEST(Check, KeepsAFilesControlCharactersOffTheTerminal) {
  const auto output = check_text("id,title,price\nA\u202e,Mug,\u009b2J\nB,Bowl,\x1b[2J\n").output;
  EXPECT_THAT(output, AllOf(HasSubstr("line 2"), HasSubstr("line 3")));
  for (const auto* control : {"\x1b", "\u009b", "\u202e"})
    EXPECT_THAT(output, Not(HasSubstr(control)));
}

TEST(Check, RemovesItsFolderWhenInterrupted) {
  const temp_folder folder;
  const temp_folder scratch;
  write_file(folder / "feed", numbered_products(0, 200'000));
  program checking({"check", folder / "feed"}, {"TMPDIR=" + scratch.path().string()});
  wait_until("it has begun", [&] { return !checking.errors().empty(); });
  checking.send_signal(SIGINT);
  EXPECT_EQ(checking.exit_code(), 128 + SIGINT);
  EXPECT_TRUE(std::filesystem::is_empty(scratch.path()));
}

}  // namespace
}  // namespace vitrine::test
