#include "cluster/runtime/changes.hpp"

#include "cluster/store/shard_rows.hpp"

namespace vitrine::cluster {
namespace {

using change_position = pb::ChangeCursor::Position;

std::uint32_t today_on(const services& services) {
  return shard_rows::day_of(services.platform.clock.now());
}

/// Adds the keys of one day's rows to `keys`, until there are `limit`.
status read_day(cursor rows, change_position& position, std::size_t limit, std::vector<std::string>& keys) {
  for (; rows.valid() && keys.size() < limit; rows.next()) {
    auto changed = VITRINE_TRY(from_bytes<pb::Changes>(rows.value()));
    const auto sequence = from_ordered<std::uint64_t>(rows.key());
    const auto count = static_cast<std::uint32_t>(changed.keys_size());
    auto next = sequence == position.sequence() ? position.keys_read() : 0;
    for (; next < count && keys.size() < limit; ++next)
      keys.push_back(std::move(*changed.mutable_keys(static_cast<int>(next))));
    position.set_sequence(next < count ? sequence : sequence + 1);
    position.set_keys_read(next < count ? next : 0);
  }
  return rows.finish();
}

}  // namespace

pb::ChangeCursor oldest_changes(const services& services) {
  pb::ChangeCursor cursor;
  const auto day = today_on(services) - shard_rows::change_days;
  for (std::uint32_t i = 0; i < services.router.data_shards(); ++i)
    cursor.add_positions()->set_day(day);
  return cursor;
}

result<pb::ChangeCursor> latest_changes(const services& services) {
  pb::ChangeCursor cursor;
  const auto yesterday = today_on(services) - 1;
  for (shard_id shard = 1; shard <= services.router.data_shards(); ++shard) {
    auto& position = *cursor.add_positions();
    position.set_day(yesterday);
    position.set_sequence(VITRINE_TRY(services.rows.shard_state(shard)).sequence() + 1);
  }
  return cursor;
}

result<std::vector<std::string>> read_changes(const services& services, std::string_view owner, table states,
                                              pb::ChangeCursor& cursor, std::size_t limit) {
  const auto shards = services.router.data_shards();
  const auto today = today_on(services);
  if (static_cast<std::uint32_t>(cursor.positions_size()) != shards)
    return fail(errc::invalid, "This token is not from this stream of changes");
  for (const auto& position : cursor.positions())
    if (position.day() < today - shard_rows::change_days)
      return fail(errc::gone, "The changes after this token are no longer kept",
                  "Take a new token with from=now, read everything once, then follow from it");

  std::vector<std::string> keys;
  for (std::uint32_t visited = 0; visited < shards && keys.size() < limit; ++visited) {
    const auto index = cursor.first() % shards;
    cursor.set_first(index + 1);
    auto& position = *cursor.mutable_positions(static_cast<int>(index));
    // Tomorrow too, in case the clock was set back.
    for (auto day = position.day(); day <= today + 1 && keys.size() < limit; ++day) {
      // An entry made just before midnight may be installed just after it, so yesterday is always read again.
      position.set_day(std::max(position.day(), std::min(day, today - 1)));
      const auto prefix = shard_rows::changes_prefix(day, owner, states);
      VITRINE_TRY(read_day(services.rows.scan(index + 1, prefix, ordered(position.sequence())), position,
                           limit, keys));
    }
  }
  return keys;
}

}  // namespace vitrine::cluster
