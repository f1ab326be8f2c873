#include "cluster/replay/replay.hpp"

#include <fmt/format.h>

#include "cluster/replay/dump.hpp"
#include "cluster/replay/export.hpp"
#include "cluster/store/history.hpp"
#include "cluster/store/record_file.hpp"
#include "tests/cluster/notebook.hpp"

namespace vitrine::test {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::Not;
using testing::SizeIs;

fs::path exported(notebook_node& node, const cluster::export_options& options = {}) {
  auto file = node.folder / "exported.log";
  must(cluster::export_log(node.world.disk(), node.settings.data, file, notebook_kinds(), options));
  return file;
}

result<cluster::replay_report> replay_into(notebook_node& node, const fs::path& log,
                                           const cluster::replay_options& options = {}) {
  return cluster::replay_log(node.world.platform(), log, node.settings, notebook_kinds(), options);
}

std::vector<std::string> dumped(const fs::path& source, const cluster::dump_filter& filter = {}) {
  std::vector<std::string> lines;
  must(cluster::dump_log(cluster::local_disk(), source, notebook_kinds(), filter, [&](std::string_view line) {
    lines.emplace_back(line);
    return status{};
  }));
  return lines;
}

cluster::replay_report expect_faithful_replay(notebook_node& original) {
  notebook_node copy;
  auto report = must(replay_into(copy, exported(original)));
  EXPECT_EQ(report.differing, 0);
  EXPECT_EQ(copy.digest(), original.digest());
  return report;
}

/// Rewrites an exported log record by record. A record that is cleared is left out.
void edit_export(const fs::path& path, const std::function<void(pb::ExportRecord&)>& edit) {
  auto& disk = cluster::local_disk();
  const auto source = must(disk.open(path, cluster::open_mode::read));
  fs::remove(path);
  const auto target = must(disk.open(path, cluster::open_mode::create));
  cluster::record_reader reader(*source);
  while (const auto payload = must(reader.next())) {
    auto record = must(from_bytes<pb::ExportRecord>(*payload));
    edit(record);
    if (record.ByteSizeLong() != 0)
      must(cluster::append_record(*target, to_bytes(record), 0));
  }
}

/// Uses every mechanism, with settings that change while other writes are on their way.
void do_a_bit_of_everything(notebook_node& node) {
  const auto due = to_rfc3339(node.world.now() + 1s);
  for (int i = 0; i < 24; ++i) {
    const auto key = std::to_string(i % 7);
    node.post(node.request("", R"({"add": 1})", rate));
    node.post(node.request(key, R"({"add": 1, "payload": "cGF5bG9hZA==", "index": "x",
                                    "mail": [{"notebook": "sum", "command": {"add": 1}}]})"));
    node.post(
        node.request(key, fmt::format(R"({{"timer": {{"due": "{}", "command": {{"add": 2}}}}}})", due)));
    node.post(node.request(key, i % 12 == 0 ? R"({"crash": true})" : R"({"add": 1, "refuse": true})"));
    auto repeated = node.request(key, R"({"note": "once", "erase_index": true})");
    repeated.set_idempotency_key(key);
    must(node.services().router.ask_and_wait(repeated));
  }
  node.world.advance(2s);
}

class Replay : public seeded {};
INSTANTIATE_TEST_SUITE_P(Seeds, Replay, seeds());

TEST_P(Replay, GivesTheOriginalsDigest) {
  notebook_node node(GetParam());
  node.start();
  do_a_bit_of_everything(node);
  const auto report = expect_faithful_replay(node);
  EXPECT_GT(report.replayed, 50);
  EXPECT_EQ(report.snapshot_rows + report.copied, 0);

  std::uint64_t latest_settings = 0;
  int overtaken = 0;
  edit_export(exported(node), [&](const pb::ExportRecord& record) {
    overtaken += record.has_entry() && record.entry().control_version() < latest_settings ? 1 : 0;
    if (record.entry().shard() == cluster::control_shard)
      latest_settings = record.entry().sequence();
  });
  EXPECT_GT(overtaken, 0) << "No entry needed earlier settings, so this proves less than it should";
}

TEST_P(Replay, GivesTheOriginalsDigestAfterTrimmingBySize) {
  notebook_node node(GetParam());
  node.settings.storage.log_segment_bytes = 4 * config::kib;
  node.settings.storage.log_max_bytes = 32 * config::kib;
  node.start();
  for (int i = 0; i < 3; ++i) {
    do_a_bit_of_everything(node);
    node.world.advance(1min);
  }
  std::size_t bytes = 0;
  for (const auto& [path, contents] : files_below(node.settings.data / "log"))
    bytes += contents.size();
  EXPECT_LE(bytes, node.settings.storage.log_max_bytes);
  node.kill();
  do_a_bit_of_everything(node);
  EXPECT_GT(expect_faithful_replay(node).snapshot_rows, 0);
}

TEST(History, KeepsNothingPastItsAgeAndStillReplays) {
  notebook_node node;
  node.start();
  for (int day = 1; day <= 16; ++day) {
    must(node.tell("a", R"({"add": 1})"));
    node.world.jump(24h);
    EXPECT_THAT(dumped(node.settings.data),
                SizeIs(testing::AllOf(testing::Ge(std::min(day, 3)), testing::Le(7))));
  }
  EXPECT_GT(expect_faithful_replay(node).replayed, 0);

  node.world.jump(8 * 24h);
  EXPECT_THAT(files_below(node.settings.data / "log"), IsEmpty());
  expect_faithful_replay(node);
  node.kill();
  EXPECT_EQ(must(node.tell("a", R"({"add": 1})")).total(), 17);
  EXPECT_EQ(expect_faithful_replay(node).replayed, 1);
}

class ReplayOfThree : public testing::Test {
 protected:
  ReplayOfThree() {
    for (const auto* json : {R"({"add": 1})", R"({"add": 2, "password": "hunter2"})", R"({"add": 4})"})
      must(original.tell("a", json));
    file = exported(original);
  }

  void expect_refusal(const std::string& text) {
    EXPECT_THAT(failure(replay_into(copy, file)), HasSubstr(text));
    EXPECT_FALSE(fs::exists(copy.settings.data));
  }

  notebook_node original;
  notebook_node copy;
  fs::path file;
};

TEST_F(ReplayOfThree, StopsAtAPosition) {
  EXPECT_EQ(must(replay_into(copy, file, {.until = 2})).replayed, 2);
  EXPECT_EQ(copy.total("a"), 3);
}

TEST_F(ReplayOfThree, ServesWithOutsideEffectsOffAndItsOwnKeyAndShards) {
  copy.settings.storage.shards = 64;
  fs::create_directory(copy.settings.data);
  must(replay_into(copy, file));
  EXPECT_FALSE(copy.engine().outside_effects());
  EXPECT_EQ(must(copy.tell("a", R"({"add": 1})")).total(), 8);
  const auto key = read_file(original.engine().folder().seal_key());
  EXPECT_NE(read_file(copy.engine().folder().seal_key()), key);
  EXPECT_THAT(read_file(file), Not(HasSubstr(key)));
  expect_faithful_replay(copy);
}

TEST_F(ReplayOfThree, ReportsWhereTheWritesFirstDiffer) {
  edit_export(file, [](pb::ExportRecord& record) {
    if (record.entry().sequence() == 2)
      *record.mutable_entry()->mutable_requests(0) = notebook_node::request("a", R"({"add": 100})");
  });
  EXPECT_THAT(must(replay_into(copy, file)).text(),
              HasSubstr("2 entries wrote something else than the log records, first at position 2"));
}

TEST_F(ReplayOfThree, RefusesAFolderThatIsNotNew) {
  const auto before = files_below(original.settings.data);
  EXPECT_THAT(failure(replay_into(original, file)), HasSubstr("is not empty"));
  EXPECT_EQ(files_below(original.settings.data), before);
}

TEST_F(ReplayOfThree, RefusesACutOrDamagedFileAndLeavesNothing) {
  const auto bytes = read_file(file);
  auto flipped = bytes;
  flipped[bytes.size() / 2] ^= 1;
  for (const auto& bad : {bytes.substr(0, 3), bytes.substr(0, bytes.size() / 2), flipped, bytes + bytes}) {
    write_file(file, bad);
    expect_refusal("is cut short or damaged at byte");
  }
}

TEST_F(ReplayOfThree, RefusesAFileWithoutItsEndMark) {
  edit_export(file, [](pb::ExportRecord& record) { record.clear_end(); });
  expect_refusal("is cut short");
}

TEST_F(ReplayOfThree, RefusesAGap) {
  edit_export(file, [](pb::ExportRecord& record) {
    if (record.entry().sequence() == 2)
      record.Clear();
  });
  expect_refusal("jumps from entry 1 to 3");
}

TEST_F(ReplayOfThree, RefusesANewerFormatByName) {
  edit_export(file, [](pb::ExportRecord& record) {
    if (record.has_header())
      *record.mutable_header()->mutable_manifest() =
          parsed<pb::Manifest>(R"({"format": 2, "written_by": "vitrine 9"})");
  });
  expect_refusal("has storage format 2, written by vitrine 9");
}

TEST_F(ReplayOfThree, AFailedExportKeepsTheFileThatWasThere) {
  const auto before = files_below(original.folder.path());
  original.world.disk().room = 100;
  EXPECT_THAT(
      failure(cluster::export_log(original.world.disk(), original.settings.data, file, notebook_kinds())),
      HasSubstr("no room for"));
  EXPECT_EQ(files_below(original.folder.path()), before);
}

TEST_F(ReplayOfThree, DumpFiltersAlikeInFolderAndFileAndShowsNoSecret) {
  must(original.tell("b", R"({"add": 1})"));
  must(original.send(person, "shop", "a", R"({"add": 1})"));
  must(original.send(notebook, "mall", "a", R"({"add": 1})"));
  const auto all = dumped(exported(original));
  ASSERT_THAT(all, SizeIs(6));
  EXPECT_EQ(dumped(original.settings.data), all);
  EXPECT_THAT(all[1],
              testing::AllOf(
                  testing::StartsWith(R"({"position":2,"time":"2030-01-01T00:00:00.)"),
                  testing::EndsWith(R"("kind":"notebook","owner":"shop","key":"a","command":{"add":2}})")));
  EXPECT_THAT(dumped(file, {.kind = "notebook", .owner = "shop", .key = "a"}),
              ElementsAre(all[0], all[1], all[2]));
  EXPECT_THAT(dumped(file, {.key = "b"}), ElementsAre(all[3]));
  EXPECT_THAT(dumped(file, {.until = 2}), ElementsAre(all[0], all[1]));
}

TEST(ReplayOfASnapshot, TakesRecordedWritesOnlyForSettingsOlderThanItAndSaysSo) {
  notebook_node node;
  must(node.send(rate, "shop", "", R"({"add": 2})"));
  must(node.tell("a", R"({"add": 1})"));
  must(node.send(rate, "shop", "", R"({"add": 1})"));
  must(node.tell("a", R"({"add": 1})"));
  // As if a base had been taken while the first write to "a" was on its way to the store.
  std::vector<pb::ExportRecord> records;
  const auto file = exported(node);
  edit_export(file, [&](pb::ExportRecord& record) { records.push_back(record); });
  ASSERT_THAT(records, SizeIs(6));
  std::swap(records[2], records[3]);
  edit_export(file, [next = records.begin()](pb::ExportRecord& record) mutable {
    record = *next++;
    if (const auto entry = record.entry(); record.has_entry() && entry.shard() == cluster::control_shard)
      *record.mutable_snapshot()->mutable_writes() = entry.writes();
  });

  notebook_node copy;
  const auto report = must(replay_into(copy, file));
  EXPECT_THAT(report.text(), HasSubstr("Took the recorded writes of 1 entries"));
  EXPECT_EQ(report.replayed, 1);
  EXPECT_EQ(copy.digest(), node.digest());
  expect_faithful_replay(copy);
}

TEST(Export, CarriesBlobs) {
  notebook_node node;
  std::map<std::string, std::string> blobs;
  for (const auto size : {0UL, 5UL, config::mib, 2 * config::mib + 1})
    blobs[*node.store_blob(std::string(size, 'b'))] = std::string(size, 'b');
  notebook_node copy;
  EXPECT_EQ(must(replay_into(copy, exported(node))).blobs, 4);
  for (const auto& [id, bytes] : blobs)
    EXPECT_TRUE(read_file(copy.settings.data / "blobs" / id) == bytes);
}

TEST(Digest, IsTheSameRunningKilledAndStoppedAndReadingChangesNothing) {
  notebook_node node;
  for (const auto* key : {"a", "b", "c"})
    must(node.tell(key, R"({"add": 1, "index": "flushed"})"));
  must(node.engine().stop());
  node.kill();
  const auto flushed = node.digest();
  must(node.tell("a", R"({"erase": true, "index": "erased again"})"));
  must(node.tell("a", R"({"erase_index": true, "index": "after the range"})"));
  must(node.tell("b", R"({"payload": "cGF5bG9hZA=="})"));

  const auto before = files_below(node.settings.data);
  const auto running = node.digest();
  exported(node);
  dumped(node.settings.data);
  EXPECT_EQ(files_below(node.settings.data), before);
  EXPECT_NE(running, flushed);
  node.kill();
  EXPECT_EQ(node.digest(), running);
  must(node.engine().stop());
  node.kill();
  EXPECT_EQ(node.digest(), running);
}

TEST(Dump, ReplaysToTheSameStatesWithMailAndTimersDeliveredOnce) {
  notebook_node node;
  node.start();
  must(node.tell("a", R"({"mail": [{"notebook": "b", "command": {"note": "mail"}}],
                          "timer": {"due": "2030-01-01T00:00:10Z", "command": {"note": "timer"}}})"));
  node.world.advance(1min);
  write_file(node.folder / "dump.jsonl", fmt::format("{}\n", fmt::join(dumped(node.settings.data), "\n")));

  notebook_node copy;
  copy.settings.storage.shards = 7;
  must(replay_into(copy, node.folder / "dump.jsonl"));
  copy.start();
  copy.world.advance(1min);
  EXPECT_THAT(copy.notes("a"), ElementsAre("timer"));
  EXPECT_THAT(copy.notes("b"), ElementsAre("mail"));
}

/// Puts ids that begin with "secret-" in every place that can hold one.
void mention_users(notebook_node& node, const std::string& id) {
  const auto card =
      fmt::format(R"({{"author": "{0}", "readers": ["secret-reader"], "likes": {{"{0}": 1}}}})", id);
  auto request = node.request(id,
                              fmt::format(R"({{"add": 1, "index": "x", "card": {0}, "start_job": "work",
      "payload": "cGF5bG9hZA==", "timer": {{"due": "2031-01-01T00:00:00Z", "command": {{"card": {0}}}}},
      "mail": [{{"person": "secret-friend", "command": {{"add": 1, "card": {0}}}}}]}})",
                                          card),
                              person);
  request.set_id("call-of-" + id);
  request.set_idempotency_key("key-of-" + id);
  must(node.services().router.ask_and_wait(request));
  EXPECT_FALSE(node.send(person, "shop", id, R"({"crash": true})"));
  const auto blob = node.store_blob("events of " + id);
  must(node.send(person, "shop", id, fmt::format(R"({{"hold": "{}"}})", *blob)));
  node.world.settle();
}

TEST(Anonymise, LeavesNoUserIdAndStillReplays) {
  notebook_node node;
  node.start();
  mention_users(node, "secret-ann");
  node.world.jump(8 * 24h);
  mention_users(node, "secret-bob");
  node.kill();
  mention_users(node, "secret-cyd");
  must(node.send(person, "shop", "secret-ann", R"({"add": 1})"));
  const auto file = exported(node, {.anonymise = true});
  EXPECT_EQ(read_file(file).find("secret-"), std::string::npos);

  notebook_node copy;
  const auto report = must(replay_into(copy, file));
  EXPECT_TRUE(report.anonymised && report.snapshot_rows > 0);
  EXPECT_EQ(report.differing, 0) << report.text();
  EXPECT_THAT(copy.pending_timers(), SizeIs(3));
  EXPECT_THAT(copy.pending_jobs("work"), SizeIs(3));
  EXPECT_THAT(copy.rows("shop", impersonal_table), SizeIs(1));
  copy.start();

  std::vector<std::int64_t> totals;
  for (const auto& [name, row] : copy.rows("shop", person.states)) {
    const auto state = copy.state(person, "shop", name);
    totals.push_back(state.total());
    const auto card = must(from_bytes<Card>(state.card()));
    EXPECT_EQ(card.author() == name, state.total() != 3);
    EXPECT_TRUE(card.likes().contains(card.author()));
  }
  EXPECT_THAT(totals, testing::UnorderedElementsAre(2, 1, 1, 3));
}

TEST(Anonymise, UsesNewPseudonymsEachTimeAndKeepsOtherKeys) {
  notebook_node node;
  must(node.send(person, "shop", "ann", R"({"add": 1})"));
  must(node.tell("ann", R"({"add": 1})"));
  const auto first = dumped(exported(node, {.anonymise = true}));
  EXPECT_THAT(first, ElementsAre(HasSubstr(R"("key":"user-)"), HasSubstr(R"("key":"ann")")));
  EXPECT_THAT(dumped(exported(node, {.anonymise = true}), {.kind = "person"}), ElementsAre(Not(first[0])));
}

}  // namespace
}  // namespace vitrine::test
