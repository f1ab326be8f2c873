#include "cluster/platform/channel.hpp"

#include <algorithm>
#include <atomic>

namespace vitrine::cluster {

status guarded(const std::function<status()>& work) {
  try {
    return work();
  } catch (const std::exception& thrown) {
    return fail(errc::internal, thrown.what());
  }
}

status in_parallel(const platform& platform, std::size_t count,
                   const std::function<status(std::size_t)>& work) {
  std::atomic<std::size_t> next = 0;
  const auto lane = [&] {
    auto outcome = guarded([&]() -> status {
      for (auto index = next++; index < count; index = next++)
        VITRINE_TRY(work(index));
      return {};
    });
    if (!outcome)
      next = count;
    return outcome;
  };
  const auto lanes = std::min<std::size_t>(platform.cores, count);
  const channel<status> ended(platform.waiter);
  for (std::size_t i = 1; i < lanes; ++i)
    platform.lanes.post([&lane, ended] { ended.push(lane()); });
  auto outcome = lane();
  for (std::size_t i = 1; i < lanes; ++i)
    if (auto other = ended.pop(); outcome)
      outcome = std::move(other);
  return outcome;
}

}  // namespace vitrine::cluster
