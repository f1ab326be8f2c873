#include "cluster/runtime/housekeeper.hpp"

#include <spdlog/spdlog.h>

#include "cluster/store/history.hpp"
#include "cluster/store/shard_rows.hpp"

namespace vitrine::cluster {

housekeeper::housekeeper(const services& services, const data_folder& folder, store& rows, message_log& log)
    : services_(services), folder_(folder), rows_(rows), log_(log), gate_(services.platform.waiter) {
  tick();
}

void housekeeper::tick() {
  tidy_soon();
  auto& clock = services_.platform.clock;
  clock.call_at(clock.now() + std::chrono::minutes(1), gate_.guard([this] { tick(); }));
}

void housekeeper::tidy_soon() {
  if (requests_++ != 0)
    return;
  services_.platform.lanes.post(gate_.guard([this] {
    for (auto served = requests_.load(); served != 0; served = requests_ -= served)
      if (const auto tidied = tidy(); !tidied)
        spdlog::error("Cannot give disk space back: {}", tidied.error().detail());
  }));
}

status housekeeper::tidy() {
  VITRINE_TRY(services_.blobs.collect([this](std::string_view blob) { return is_held(blob); }));
  return trim_history(services_.platform, folder_, services_.settings.storage, rows_, log_);
}

result<bool> housekeeper::is_held(std::string_view blob) const {
  for (shard_id shard = 0; shard <= folder_.manifest().shards(); ++shard) {
    const auto holds = rows_.scan(shard, shard_rows::key(shard_rows::blob_holds, blob));
    if (holds.valid())
      return true;
    VITRINE_TRY(holds.finish());
  }
  return false;
}

}  // namespace vitrine::cluster
