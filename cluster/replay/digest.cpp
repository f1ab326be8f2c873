#include "cluster/replay/digest.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include "cluster/replay/kept_history.hpp"

namespace vitrine::cluster {
namespace {

class row_hasher {
 public:
  row_hasher() { XXH3_128bits_reset(state_.get()); }

  void add(shard_id shard, std::string_view key, std::string_view value) {
    const auto head =
        ordered(shard) + ordered<std::uint64_t>(key.size()) + ordered<std::uint64_t>(value.size());
    for (const auto part : {std::string_view(head), key, value})
      XXH3_128bits_update(state_.get(), part.data(), part.size());
  }

  std::string text() const {
    const auto hash = XXH3_128bits_digest(state_.get());
    return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
  }

 private:
  std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state_{XXH3_createState(), XXH3_freeState};
};

/// What the entries that the store lacks do to one shard. The store's write buffers bound its size.
class unflushed_rows {
 public:
  void apply(const pb::Write& write, const value_pieces& value) {
    if (write.operation() == pb::Write::put) {
      rows_[write.key()] = joined(value);
    } else if (write.operation() == pb::Write::erase) {
      rows_[write.key()].reset();
    } else if (write.key() < write.value()) {
      rows_.erase(rows_.lower_bound(write.key()), rows_.lower_bound(write.value()));
      auto& end = erased_ranges_[write.key()];
      end = std::max(end, write.value());
    }
  }

  /// Hashes the rows up to a stored one, and that too unless it was replaced or erased. Keys must ascend.
  void hash_through(shard_id shard, std::string_view key, std::string_view value, row_hasher& hasher) {
    bool replaced = false;
    while (!rows_.empty() && rows_.begin()->first <= key) {
      replaced = rows_.begin()->first == key;
      hash_first(shard, hasher);
    }
    while (!erased_ranges_.empty() && erased_ranges_.begin()->second <= key)
      erased_ranges_.erase(erased_ranges_.begin());
    if (!replaced && (erased_ranges_.empty() || key < erased_ranges_.begin()->first))
      hasher.add(shard, key, value);
  }

  void hash_rest(shard_id shard, row_hasher& hasher) {
    while (!rows_.empty())
      hash_first(shard, hasher);
  }

 private:
  void hash_first(shard_id shard, row_hasher& hasher) {
    if (const auto row = rows_.extract(rows_.begin()); row.mapped())
      hasher.add(shard, row.key(), *row.mapped());
  }

  /// An erased row has no value.
  std::map<std::string, std::optional<std::string>> rows_;
  /// From the first key to the one past the last.
  std::map<std::string, std::string> erased_ranges_;
};

}  // namespace

result<std::string> digest_folder(disk& disk, const std::filesystem::path& data) {
  const auto folder = VITRINE_TRY(data_folder::inspect(disk, data));
  const auto history = VITRINE_TRY(kept_history::open(disk, folder, kept_history::start::flushed_store));
  std::vector<unflushed_rows> tails(folder.manifest().shards() + 1);
  VITRINE_TRY(history.for_each_entry([&](const pb::Entry& entry) {
    return for_each_write(entry, [&](const pb::Write& write, const value_pieces& value) {
      tails[entry.shard()].apply(write, value);
      return status{};
    });
  }));

  row_hasher hasher;
  for (shard_id shard = 0; shard < tails.size(); ++shard) {
    VITRINE_TRY(history.for_each_row(shard, [&](std::string_view key, std::string_view value) {
      tails[shard].hash_through(shard, key, value, hasher);
      return status{};
    }));
    tails[shard].hash_rest(shard, hasher);
  }
  return hasher.text();
}

}  // namespace vitrine::cluster
