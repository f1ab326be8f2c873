#include "cluster/runtime/shard.hpp"

#include <spdlog/spdlog.h>

namespace vitrine::cluster {
namespace {

using namespace std::chrono_literals;

/// A round takes no further request once it has this much.
constexpr int max_round_commands = 1024;
constexpr std::size_t max_round_bytes = 4 * config::mib;

}  // namespace

shard::shard(shard_id id, pb::ShardState state, const surroundings& around)
    : id_(id),
      around_(around),
      state_(std::move(state)),
      entities_(around.actors, around.services.settings.runtime, around.services.metrics),
      commands_(around.services.metrics.counter("vitrine_commands_total", "Commands committed.")),
      strand_(around.services.platform, around.actors) {}

shard::~shard() {
  strand_.close();
}

void shard::submit(pb::Request request, on_response done) {
  if (++admitted_ > around_.services.settings.runtime.max_queued_requests_per_shard) {
    --admitted_;
    done(fail(errc::overloaded, "Too many writes are waiting for one shard", "Try again shortly"));
    return;
  }
  strand_.post([this, pending = pending_request{std::move(request), std::move(done)}]() mutable {
    queue_.push_back(std::move(pending));
    take_queued();
  });
}

void shard::rerun(pb::Entry logged, std::shared_ptr<const control_state> control, on_rerun done) {
  strand_.post(
      [this, logged = std::move(logged), control = std::move(control), done = std::move(done)]() mutable {
        std::vector<pending_request> requests;
        for (auto& request : *logged.mutable_requests())
          requests.push_back({.request = std::move(request), .crashes_allowed = 1});
        rerun_done_ = std::move(done);
        begin(std::move(requests), from_micros(logged.time()), std::move(control));
      });
}

void shard::take_queued() {
  for (; stalled_ && !queue_.empty(); queue_.pop_front()) {
    --admitted_;
    queue_.front().done(fail(*stalled_));
  }
  if (round_ || queue_.empty())
    return;
  dry_run_ = queue_.front().request.dry_run();
  std::vector<pending_request> taken;
  int commands = 0;
  std::size_t bytes = 0;
  do {
    commands += queue_.front().request.commands_size();
    for (const auto& command : queue_.front().request.commands())
      bytes += command.body().size();
    taken.push_back(std::move(queue_.front()));
    queue_.pop_front();
  } while (!dry_run_ && !queue_.empty() && !queue_.front().request.dry_run() &&
           commands < max_round_commands && bytes < max_round_bytes);
  begin(std::move(taken), around_.services.platform.clock.now(), around_.services.control.get());
}

void shard::begin(std::vector<pending_request> requests, instant now,
                  std::shared_ptr<const control_state> control) {
  round_.emplace(round::setting{id_, around_.services.router.data_shards(), now, std::move(control)}, state_,
                 around_.kinds, entities_, std::move(requests));
  if (round_->wanted_rows().empty()) {
    apply({});
    return;
  }
  strand_.after_storage([this] { return around_.rows.get_all(id_, round_->wanted_rows()); },
                        [this](result<std::vector<std::string>> rows) {
                          if (rows)
                            apply(std::move(*rows));
                          else
                            finish(fail(rows.error()));
                        });
}

void shard::apply(std::vector<std::string> rows) {
  round_->apply(std::move(rows));
  auto& entry = round_->entry();
  if (dry_run_ || entry.writes().empty()) {
    // Through the mailbox, so that a long queue of refusals does not grow the stack.
    strand_.post([this] { finish({}); });
    return;
  }
  entry.set_origin_region(around_.services.settings.region);
  around_.log.append(to_bytes(entry), strand_.resume_with<result<std::uint64_t>>([this](const auto& segment) {
    if (segment)
      install(*segment, 0);
    else
      finish(fail(segment.error()));
  }));
}

void shard::install(std::uint64_t segment, unsigned failures) {
  strand_.after_storage(
      [this, segment]() -> status {
        VITRINE_TRY(around_.rows.install(round_->entry(), around_.log.floor()));
        VITRINE_TRY(around_.on_installed(round_->entry()));
        around_.log.installed(segment);
        return {};
      },
      [this, segment, failures](const status& installed) {
        if (installed) {
          stalled_.reset();
          state_ = round_->state();
          commands_.Increment(round_->logged_commands());
          finish({});
          return;
        }
        // The entry is in the log, so it will take effect: the only way on is to install it.
        spdlog::error("Shard {} cannot install a logged write, and will try again: {}", id_,
                      installed.error().detail());
        stalled_ = installed.error();
        answer(fail(errc::unavailable, "The write is logged, but cannot be stored yet. " + stalled_->cause,
                    stalled_->cure));
        take_queued();
        strand_.after(back_off(failures + 1, 100ms, 10s), [=, this] { install(segment, failures + 1); });
      });
}

void shard::answer(const status& outcome) {
  if (rerun_done_) {
    pb::Response replies;
    for (const auto& pending : std::exchange(round_->requests(), {}))
      replies.MergeFrom(pending.response);
    std::exchange(rerun_done_, {})(outcome.map([&] { return std::pair(round_->entry(), replies); }));
  }
  for (auto& pending : std::exchange(round_->requests(), {})) {
    if (outcome && pending.interrupted) {
      const auto delay = back_off(pending.crashes, 10ms, 1s);
      strand_.after(delay, [this, pending = std::move(pending)]() mutable {
        queue_.push_back(std::move(pending));
        take_queued();
      });
      continue;
    }
    --admitted_;
    pending.done(outcome.map([&] { return std::move(pending.response); }));
  }
}

void shard::finish(const status& outcome) {
  entities_.end_round(outcome && !dry_run_);
  answer(outcome);
  round_.reset();
  dry_run_ = false;
  sweep_idle();
  take_queued();
}

void shard::sweep_idle() {
  if (entities_.empty() || std::exchange(sweep_armed_, true))
    return;
  const std::chrono::milliseconds idle(around_.services.settings.runtime.entity_idle_ms);
  strand_.after(idle, [this, idle] {
    sweep_armed_ = false;
    if (!round_) {
      entities_.stop_idle(around_.services.platform.clock.now() - idle);
      sweep_idle();
    }
  });
}

}  // namespace vitrine::cluster
