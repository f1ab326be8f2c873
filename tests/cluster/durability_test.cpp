#include <thread>

#include <sys/wait.h>
#include <unistd.h>

#include "cluster/platform/machine.hpp"
#include "cluster/replay/digest.hpp"
#include "cluster/replay/export.hpp"
#include "cluster/replay/replay.hpp"
#include "cluster/store/record_file.hpp"
#include "tests/cluster/notebook.hpp"

namespace vitrine::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

struct records_read {
  std::vector<std::string> payloads;
  bool damaged = false;
};

records_read read_records(const std::filesystem::path& path) {
  const auto source = must(cluster::local_disk().open(path, cluster::open_mode::read));
  cluster::record_reader reader(*source);
  records_read found;
  while (const auto payload = must(reader.next()))
    found.payloads.emplace_back(*payload);
  found.damaged = must(reader.stopped_at_damage());
  return found;
}

/// The bytes of a file of records, each of which was synced before the next.
std::string synced_records(const std::filesystem::path& path, const std::vector<std::string>& payloads) {
  const auto target = must(cluster::local_disk().open(path, cluster::open_mode::create));
  for (const auto& payload : payloads)
    must(cluster::append_record(*target, payload, target->size()));
  return read_file(path);
}

std::filesystem::path first_segment(const notebook_node& node) {
  return node.settings.data / "log/000000000001.log";
}

result<std::unique_ptr<cluster::engine>> try_to_open(notebook_node& node) {
  return cluster::engine::open(node.world.platform(), node.settings, notebook_kinds());
}

TEST(Records, ComeBackAsWritten) {
  const temp_folder folder;
  const std::vector<std::string> payloads{"one", "", std::string(100'000, '\xf5')};
  synced_records(folder / "file", payloads);
  EXPECT_EQ(read_records(folder / "file").payloads, payloads);
}

TEST(Records, EveryCutOfTheLastIsATornEnd) {
  const temp_folder folder;
  const auto kept = synced_records(folder / "file", {"one"}).size();
  const auto bytes = synced_records(folder / "file", {"one", "two"});
  for (auto size = kept; size < bytes.size(); ++size) {
    write_file(folder / "file", bytes.substr(0, size));
    const auto found = read_records(folder / "file");
    EXPECT_THAT(found.payloads, ElementsAre("one"));
    EXPECT_FALSE(found.damaged);
  }
}

TEST(Records, EveryChangedByteBeforeASyncIsDamage) {
  const temp_folder folder;
  const auto first = synced_records(folder / "file", {"one"}).size();
  const auto bytes = synced_records(folder / "file", {"one", "two"});
  for (std::size_t at = 0; at < first; ++at) {
    auto changed = bytes;
    changed[at] ^= 1;
    write_file(folder / "file", changed);
    const auto found = read_records(folder / "file");
    EXPECT_TRUE(found.payloads.empty() && found.damaged) << "byte " << at;
  }
}

TEST(Records, OneQuotedInATornRecordIsNotTakenForDamage) {
  const temp_folder folder;
  const auto quoted = synced_records(folder / "file", {"one", "two", "three"});
  const auto bytes = synced_records(folder / "file", {quoted + "end"});
  write_file(folder / "file", bytes.substr(0, bytes.size() - 1));
  EXPECT_FALSE(read_records(folder / "file").damaged);
}

TEST(Recovery, DropsATornEndAndGoesOn) {
  notebook_node node;
  must(node.tell("a", R"({"add": 1})"));
  node.kill();
  const auto whole = read_file(first_segment(node));
  write_file(first_segment(node), whole + whole.substr(0, 40));
  must(node.tell("a", R"({"add": 2})"));
  node.kill();
  EXPECT_EQ(node.total("a"), 3);
}

TEST(Recovery, RefusesDamageInTheMiddleAndLeavesTheLogAlone) {
  notebook_node node;
  for (int i = 0; i < 3; ++i)
    must(node.tell("a", R"({"add": 1})"));
  node.kill();
  auto bytes = read_file(first_segment(node));
  bytes[bytes.size() / 2] ^= 1;
  write_file(first_segment(node), bytes);
  EXPECT_THAT(failure(try_to_open(node)), HasSubstr("000000000001.log is damaged at byte"));
  EXPECT_EQ(read_file(first_segment(node)), bytes);
}

TEST(Recovery, RefusesALogThatLacksASegment) {
  notebook_node node;
  node.settings.storage.log_segment_bytes = 1;
  for (int i = 0; i < 3; ++i)
    must(node.tell("a", R"({"add": 1})"));
  node.kill();
  std::filesystem::remove(node.settings.data / "log/000000000002.log");
  EXPECT_THAT(failure(try_to_open(node)), HasSubstr("jumps from entry 1 to 3"));
}

class PowerCut : public seeded {};
INSTANTIATE_TEST_SUITE_P(Seeds, PowerCut, testing::Values(0, 1));

/// Each write also mails "sum", so that a write that is half there would show. False if all was done before
/// the cut came.
bool cut_power_at(std::size_t step, std::uint64_t seed) {
  notebook_node node(seed);
  node.settings.storage.log_segment_bytes = 400;
  node.start();
  bool cut = false;
  node.world.after_steps(step, [&] {
    cut = true;
    node.world.disk().cut_power();
  });
  std::map<std::string, notebook_node::answer> answers;
  for (const auto& wave : {std::vector{"a", "b", "c"}, std::vector{"d"}}) {
    for (const auto* key : wave)
      answers[key] =
          node.post(node.request(key, R"({"add": 1, "mail": [{"notebook": "sum", "command": {"add": 1}}]})"));
    node.world.settle();
  }
  const bool was_cut = cut;
  node.world.after_steps(0, {});
  node.kill();
  node.world.disk().restore_power(/*torn_bytes=*/step % 3 * 70);
  node.start();

  std::int64_t sum = 0;
  for (const auto& [key, answer] : answers) {
    const bool acknowledged = answer->value().has_value();
    EXPECT_THAT(node.total(key), testing::AnyOf(1, acknowledged ? 1 : 0)) << key << " at step " << step;
    sum += node.total(key);
  }
  EXPECT_EQ(node.total("sum"), sum) << "at step " << step;
  return was_cut;
}

TEST_P(PowerCut, AtAnyStepLosesNoAcknowledgedWrite) {
  std::size_t step = 1;
  while (cut_power_at(step, GetParam()))
    ++step;
  EXPECT_GT(step, 30);
}

TEST(Durability, NothingIsReadableOrAnsweredBeforeItIsSynced) {
  for (std::size_t step = 1;; ++step) {
    ASSERT_LT(step, 20);
    notebook_node node;
    const auto answer = node.post(node.request("a", R"({"add": 1})"));
    bool shown = false;
    node.world.after_steps(step, [&] {
      shown = node.total("a") == 1 || answer->has_value();
      node.world.disk().cut_power();
    });
    node.world.settle();
    node.kill();
    node.world.disk().restore_power();
    if (shown) {
      EXPECT_EQ(node.total("a"), 1);
      return;
    }
  }
}

TEST(Durability, AFlushedStoreTakesOnlyTheEntriesThatItLacks) {
  notebook_node node;
  node.settings.storage.log_segment_bytes = 300;
  for (int life = 1; life <= 4; ++life) {
    for (const auto* key : {"a", "b", "c"})
      must(node.tell(key, R"({"add": 1})"));
    if (life % 2 == 1)
      must(node.engine().stop());
    node.kill();
    EXPECT_EQ(node.total("a") + node.total("b") + node.total("c"), 3 * life);
  }
}

TEST(Durability, AFullDiskRefusesWritesUntilThereIsRoom) {
  notebook_node node;
  must(node.tell("a", R"({"add": 1})"));
  const auto before = read_file(first_segment(node));
  node.world.disk().room = 30;
  const auto refused = node.tell("a", R"({"add": 10})");
  EXPECT_THAT(failure(refused), HasSubstr("is full. Free some space"));
  EXPECT_EQ(refused.error().code, errc::disk_full);
  EXPECT_EQ(read_file(first_segment(node)), before);
  EXPECT_TRUE(node.engine().health());

  node.world.disk().room.reset();
  EXPECT_EQ(must(node.tell("a", R"({"add": 100})")).total(), 101);
  node.kill();
  EXPECT_EQ(node.total("a"), 101);
}

TEST(Durability, WritesStopAtTheDisksReserve) {
  notebook_node node;
  node.settings.storage.min_free_bytes = UINT64_MAX / 2;
  EXPECT_THAT(failure(node.tell("a", R"({"add": 1})")), HasSubstr("is full"));
  EXPECT_THAT(failure(must(node.services().blobs.create())->append("x")), HasSubstr("is full"));
}

TEST(Durability, AFailedSyncRefusesWritesUntilARestart) {
  notebook_node node;
  must(node.tell("a", R"({"add": 1})"));
  node.world.disk().fail_syncs = true;
  EXPECT_THAT(failure(node.tell("a", R"({"add": 1})")), HasSubstr("could not be synced"));
  node.world.disk().fail_syncs = false;
  EXPECT_THAT(failure(node.tell("b", R"({"add": 1})")), HasSubstr("restart the node"));
  EXPECT_FALSE(node.engine().health());
  EXPECT_EQ(node.total("a"), 1);
  node.kill();
  EXPECT_EQ(must(node.tell("b", R"({"add": 1})")).total(), 1);
}

TEST(Durability, APayloadIsLoggedOnce) {
  notebook_node node;
  NotebookCommand command;
  command.set_payload("<" + std::string(5000, 'p') + ">");
  command.set_note("after it");
  auto request = node.request("a", R"({"add": 1})");
  *request.add_commands() = notebook.command("shop", "a", command);
  must(node.services().router.ask_and_wait(request));
  node.kill();
  EXPECT_LT(read_file(first_segment(node)).size(), 5500);
  EXPECT_EQ(node.state(notebook, "shop", "a").payload(), command.payload());
}

TEST(DataFolder, ANewerFormatIsRefusedByName) {
  notebook_node node;
  std::filesystem::create_directory(node.settings.data);
  write_file(node.settings.data / "FORMAT",
             R"({"format": 2, "shards": 4, "written_by": "vitrine 9.1", "new": 1})");
  const auto before = files_below(node.settings.data);
  EXPECT_THAT(failure(try_to_open(node)), HasSubstr("has storage format 2, written by vitrine 9.1"));
  EXPECT_EQ(files_below(node.settings.data), before);
}

TEST(DataFolder, KeepsTheShardsThatItWasMadeWith) {
  notebook_node node;
  node.open();
  node.kill();
  node.settings.storage.shards = 9;
  EXPECT_EQ(node.services().router.data_shards(), 4);
}

TEST(DataFolder, CannotBeClaimedByASecondProcess) {
  const temp_folder folder;
  const auto claim = [&] { return cluster::data_folder::claim(cluster::local_disk(), folder.path(), 4); };
  const auto first = must(claim());
  const auto child = ::fork();
  if (child == 0)
    ::_exit(failure(claim()).starts_with("Another process is using the data folder") ? 0 : 1);
  int outcome = -1;
  ::waitpid(child, &outcome, 0);
  EXPECT_EQ(outcome, 0);
}

TEST(Machine, ThreadsWriteRestartAndReplayWithNothingLost) {
  const temp_folder folder;
  config::settings settings{.data = folder / "data"};
  settings.storage = {.shards = 4, .min_free_bytes = 0, .log_segment_bytes = 4096};
  const cluster::machine machine(settings.runtime);
  const auto open = [&] {
    auto opened = must(cluster::engine::open(machine.platform(), settings, notebook_kinds()));
    must(opened->start({}));
    return opened;
  };
  auto engine = open();
  const auto ask = [&](const std::string& key, std::string_view json) {
    const auto body = must(engine->services().router.ask_and_wait(notebook_node::request(key, json)));
    return must(from_bytes<NotebookReply>(body)).total();
  };
  {
    std::vector<std::jthread> writers(4);
    for (auto& writer : writers)
      writer = std::jthread([&] {
        for (int i = 0; i < 20; ++i)
          ask(std::to_string(i % 10), R"({"add": 1, "mail": [{"notebook": "sum", "command": {"add": 1}}]})");
      });
    for (int i = 0; i < 5; ++i)
      must(cluster::digest_folder(cluster::local_disk(), settings.data));
  }
  engine.reset();
  engine = open();
  EXPECT_EQ(ask("7", "{}"), 8);
  while (ask("sum", "{}") < 80)
    std::this_thread::yield();
  EXPECT_EQ(ask("sum", "{}"), 80);
  must(engine->stop());

  auto& disk = cluster::local_disk();
  must(cluster::export_log(disk, settings.data, folder / "log", notebook_kinds()));
  settings.data = folder / "copy";
  must(cluster::replay_log(machine.platform(), folder / "log", settings, notebook_kinds()));
  EXPECT_EQ(must(cluster::digest_folder(disk, folder / "copy")),
            must(cluster::digest_folder(disk, folder / "data")));
}

}  // namespace
}  // namespace vitrine::test
