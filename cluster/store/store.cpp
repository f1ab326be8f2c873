#include "cluster/store/store.hpp"

#include <array>
#include <map>

#include <rocksdb/cache.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/perf_level.h>
#include <rocksdb/table.h>
#include <rocksdb/utilities/checkpoint.h>

#include "cluster/platform/disk.hpp"
#include "cluster/store/shard_rows.hpp"
#include "messages/wire.hpp"

namespace vitrine::cluster {
namespace {

/// Past every shard: the one row that belongs to the node.
constexpr std::string_view log_floor_key =
    "\xff\xff"
    "log_floor";

std::string shard_prefix(shard_id shard) {
  return ordered(static_cast<std::uint16_t>(shard));
}

status checked(const rocksdb::Status& outcome) {
  if (outcome.ok())
    return {};
  if (outcome.IsNoSpace())
    return fail(disk_full_error());
  return fail(outcome.IsCorruption() ? errc::corrupt : errc::io, "The store failed: " + outcome.ToString());
}

rocksdb::Options store_options(const config::storage_settings& settings) {
  rocksdb::BlockBasedTableOptions tables;
  tables.block_cache = rocksdb::NewLRUCache(settings.cache_bytes);
  tables.block_size = 16 * config::kib;
  tables.checksum = rocksdb::kXXH3;
  tables.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));

  rocksdb::Options options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(tables));
  options.create_if_missing = true;
  options.atomic_flush = true;
  options.avoid_flush_during_shutdown = true;
  options.compression = rocksdb::kLZ4Compression;
  options.write_buffer_size = settings.write_buffer_bytes;
  options.max_write_buffer_number = 3;
  // A run writes shard after shard, so its files hardly overlap, and compacting them early gains nothing.
  options.level_compaction_dynamic_level_bytes = true;
  options.level0_file_num_compaction_trigger = 8;
  options.level0_slowdown_writes_trigger = 40;
  options.level0_stop_writes_trigger = 60;
  options.max_bytes_for_level_base = 8 * settings.write_buffer_bytes;
  options.bytes_per_sync = 4 * config::mib;
  options.info_log_level = rocksdb::WARN_LEVEL;
  options.keep_log_file_num = 2;
  options.stats_dump_period_sec = options.stats_persist_period_sec = 0;
  return options;
}

/// Writes go in table by table. A run's keys then come in order, and RocksDB inserts each beside the last
/// instead of searching for its place. Writes to one key keep their order, as no range spans two tables.
result<rocksdb::WriteBatch> batch_of(const pb::Entry& entry) {
  std::map<table, std::vector<std::pair<const pb::Write*, value_pieces>>> by_table;
  std::size_t bytes = 64;
  VITRINE_TRY(for_each_write(entry, [&](const pb::Write& write, const value_pieces& value) -> status {
    const auto end_of_owner = write.key().find('\0');
    if (end_of_owner == std::string::npos)
      return fail(errc::corrupt, "A log entry writes a key that has no owner");
    by_table[table{write.key()[end_of_owner + 1]}].emplace_back(&write, value);
    bytes += write.key().size() + write.value().size() + write.splice_size() + 16;
    return {};
  }));

  rocksdb::WriteBatch batch(bytes);
  const auto prefix = shard_prefix(entry.shard());
  for (const auto& [of, writes] : by_table) {
    for (const auto& [write, pieces] : writes) {
      const std::array<rocksdb::Slice, 2> key{prefix, write->key()};
      const std::array<rocksdb::Slice, 3> value{pieces[0], pieces[1], pieces[2]};
      if (write->operation() == pb::Write::put)
        VITRINE_TRY(
            checked(batch.Put(rocksdb::SliceParts(key.data(), 2), rocksdb::SliceParts(value.data(), 3))));
      else if (write->operation() == pb::Write::erase)
        VITRINE_TRY(checked(batch.Delete(rocksdb::SliceParts(key.data(), 2))));
      else
        VITRINE_TRY(checked(batch.DeleteRange(prefix + write->key(), prefix + write->value())));
    }
  }
  return batch;
}

}  // namespace

struct cursor::state {
  std::string prefix;
  std::string end;
  rocksdb::Slice bound;
  std::unique_ptr<rocksdb::Iterator> rows;
};

cursor::cursor(std::unique_ptr<state> opened) : state_(std::move(opened)) {
  settle();
}

cursor::cursor(cursor&&) noexcept = default;
cursor& cursor::operator=(cursor&&) noexcept = default;
cursor::~cursor() = default;

void cursor::settle() {
  valid_ = state_->rows->Valid();
  key_ = valid_ ? state_->rows->key().ToStringView().substr(state_->prefix.size()) : std::string_view{};
}

std::string_view cursor::value() const {
  return state_->rows->value().ToStringView();
}

void cursor::next() {
  state_->rows->Next();
  settle();
}

void cursor::skip_to(std::string_view key) {
  // A seek costs about as much as this many steps.
  for (int steps = 0; steps < 16 && valid_ && key_ < key; ++steps)
    next();
  if (valid_ && key_ < key) {
    state_->rows->Seek(state_->prefix + std::string(key));
    settle();
  }
}

void cursor::rewind() {
  state_->rows->Seek(state_->prefix);
  settle();
}

status cursor::finish() const {
  return checked(state_->rows->status());
}

struct store::state {
  std::unique_ptr<rocksdb::DB> db;
};

store::store(std::unique_ptr<state> opened) : state_(std::move(opened)) {}

store::~store() = default;

result<std::unique_ptr<store>> store::open(const std::filesystem::path& folder,
                                           const config::storage_settings& settings, access mode) {
  rocksdb::DB* db = nullptr;
  const auto options = store_options(settings);
  VITRINE_TRY(checked(mode == access::read_only ? rocksdb::DB::OpenForReadOnly(options, folder, &db)
                                                : rocksdb::DB::Open(options, folder, &db)));
  return std::unique_ptr<store>(new store(std::make_unique<state>(state{std::unique_ptr<rocksdb::DB>(db)})));
}

result<std::optional<std::string>> store::get(shard_id shard, std::string_view key) const {
  std::string value;
  const auto outcome = state_->db->Get({}, shard_prefix(shard).append(key), &value);
  if (outcome.IsNotFound())
    return std::nullopt;
  VITRINE_TRY(checked(outcome));
  return value;
}

result<std::vector<std::string>> store::get_all(shard_id shard, std::span<const std::string> keys) const {
  std::vector<std::string> values(keys.size());
  // A run's keys come in order and lie close together, where walking beats looking up.
  if (keys.size() > 16 && std::ranges::is_sorted(keys)) {
    auto rows = scan(shard, {}, keys.front());
    for (std::size_t i = 0; i < keys.size(); ++i) {
      rows.skip_to(keys[i]);
      if (rows.valid() && rows.key() == keys[i])
        values[i] = rows.value();
    }
    VITRINE_TRY(rows.finish());
    return values;
  }
  for (std::size_t i = 0; i < keys.size(); ++i)
    values[i] = VITRINE_TRY(get(shard, keys[i])).value_or("");
  return values;
}

cursor store::scan(shard_id shard, std::string_view prefix, std::string_view from) const {
  auto opened = std::make_unique<cursor::state>();
  opened->prefix = shard_prefix(shard).append(prefix);
  opened->end = past_prefix(opened->prefix);
  opened->bound = opened->end;
  rocksdb::ReadOptions options;
  options.iterate_upper_bound = &opened->bound;
  opened->rows.reset(state_->db->NewIterator(options));
  opened->rows->Seek(opened->prefix + std::string(from));
  return cursor(std::move(opened));
}

result<pb::ShardState> store::shard_state(shard_id shard) const {
  return from_bytes<pb::ShardState>(VITRINE_TRY(get(shard, shard_rows::key(shard_rows::state))).value_or(""));
}

status for_each_write(const pb::Entry& entry,
                      const std::function<status(const pb::Write&, const value_pieces&)>& take) {
  std::vector<std::string_view> bodies;
  for (const auto& request : entry.requests())
    for (const auto& command : request.commands())
      bodies.emplace_back(command.body());
  for (const auto& write : entry.writes()) {
    const std::string_view value = write.value();
    value_pieces pieces{value};
    if (write.splice_size() != 0) {
      if (write.splice_command() >= bodies.size() || write.splice_at() > value.size() ||
          std::uint64_t{write.splice_offset()} + write.splice_size() > bodies[write.splice_command()].size())
        return fail(errc::corrupt, "A log entry refers to bytes that it does not hold");
      pieces = {value.substr(0, write.splice_at()),
                bodies[write.splice_command()].substr(write.splice_offset(), write.splice_size()),
                value.substr(write.splice_at())};
    }
    VITRINE_TRY(take(write, pieces));
  }
  return {};
}

status store::install(const pb::Entry& entry, std::uint64_t log_floor) {
  auto batch = VITRINE_TRY(batch_of(entry));
  batch.Put(log_floor_key, ordered(log_floor));

  // Its counters cost a check on every key comparison.
  rocksdb::SetPerfLevel(rocksdb::PerfLevel::kDisable);
  rocksdb::WriteOptions options;
  options.disableWAL = true;
  options.memtable_insert_hint_per_batch = true;
  auto outcome = state_->db->Write(options, &batch);
  // A failed flush stops all writes until RocksDB is told that its cause may be gone.
  if (!outcome.ok() && state_->db->Resume().ok())
    outcome = state_->db->Write(options, &batch);
  return checked(outcome);
}

result<std::uint64_t> store::log_floor() const {
  std::string value;
  if (const auto outcome = state_->db->Get({}, log_floor_key, &value); !outcome.IsNotFound())
    VITRINE_TRY(checked(outcome));
  return from_ordered<std::uint64_t>(value);
}

status store::flush() {
  rocksdb::FlushOptions options;
  options.allow_write_stall = true;
  return checked(state_->db->Flush(options));
}

status store::checkpoint(const std::filesystem::path& folder) {
  rocksdb::Checkpoint* made = nullptr;
  VITRINE_TRY(checked(rocksdb::Checkpoint::Create(state_->db.get(), &made)));
  const std::unique_ptr<rocksdb::Checkpoint> maker(made);
  VITRINE_TRY(flush());
  return checked(maker->CreateCheckpoint(folder));
}

}  // namespace vitrine::cluster
