#include "cluster/runtime/jobs.hpp"

#include <spdlog/spdlog.h>

#include "cluster/platform/channel.hpp"
#include "cluster/runtime/strand.hpp"

namespace vitrine::cluster {

job_runner::job_runner(const services& services, std::vector<job_definition> definitions,
                       bool outside_allowed)
    : services_(services),
      definitions_(std::move(definitions)),
      failed_(
          services.metrics.counter("vitrine_job_failures_total", "Attempts at jobs that must be repeated.")),
      outside_allowed_(outside_allowed),
      gate_(services.platform.waiter) {}

job_runner::~job_runner() {
  stop();
}

void job_runner::start() {
  const std::lock_guard lock(mutex_);
  running_ = true;
  settle_all();
}

void job_runner::stop() {
  {
    const std::lock_guard lock(mutex_);
    running_ = false;
    for (auto& [id, each] : jobs_)
      if (each.attempt)
        each.attempt->request_stop();
  }
  gate_.close();
}

status job_runner::row_changed(shard_id shard, std::string_view key, std::string_view value) {
  const auto name = key.substr(0, key.find('\0'));
  const auto definition = std::ranges::find(definitions_, name, &job_definition::name);
  if (definition == definitions_.end()) {
    spdlog::error("This program has no job named {}", name);
    return {};
  }
  std::optional<pb::Command> wanted;
  if (!value.empty())
    wanted = VITRINE_TRY(from_bytes<pb::Command>(value));

  const job_id id{shard, key};
  const std::lock_guard lock(mutex_);
  auto& changed = jobs_[id];
  changed.definition = &*definition;
  changed.wanted = std::move(wanted);
  changed.failures = 0;
  if (changed.attempt)
    changed.attempt->request_stop();
  settle(id);
  return {};
}

void job_runner::allow_outside(bool allowed) {
  const std::lock_guard lock(mutex_);
  outside_allowed_ = allowed;
  for (auto& [id, each] : jobs_)
    if (!allowed && each.definition->outside && each.attempt)
      each.attempt->request_stop();
  settle_all();
}

void job_runner::settle_all() {
  for (auto next = jobs_.begin(); next != jobs_.end();)
    settle((next++)->first);
}

void job_runner::settle(const job_id& id) {
  const auto found = jobs_.find(id);
  if (!running_ || found == jobs_.end() || found->second.attempt)
    return;
  auto& next = found->second;
  if (!next.wanted) {
    jobs_.erase(found);
    return;
  }
  if (next.definition->outside && !outside_allowed_)
    return;
  auto& threads = next.definition->outside ? services_.platform.outside_jobs : services_.platform.jobs;
  threads.post(
      gate_.guard([this, id, definition = next.definition, origin = *next.wanted,
                   stop = next.attempt.emplace().get_token()] { attempt(id, *definition, {origin, stop}); }));
}

void job_runner::attempt(const job_id& id, const job_definition& definition, const job& one) {
  using namespace std::chrono_literals;
  const auto outcome = guarded([&] { return one.proceed().and_then([&] { return definition.run(one); }); });

  const std::lock_guard lock(mutex_);
  auto& ended = jobs_.at(id);
  ended.attempt.reset();
  if (one.stop.stop_requested()) {
    settle(id);
    return;
  }
  failed_.Increment();
  spdlog::error("The job {} of {} {} will be run again: {}", definition.name, one.origin.owner(),
                one.origin.key(), outcome ? "It did not report back." : outcome.error().detail());
  auto& clock = services_.platform.clock;
  clock.call_at(clock.now() + back_off(++ended.failures, 250ms, 60s), gate_.guard([this, id] {
    const std::lock_guard again(mutex_);
    settle(id);
  }));
}

}  // namespace vitrine::cluster
