#pragma once

#include "cluster/platform/gate.hpp"
#include "cluster/runtime/actors.hpp"

namespace vitrine::cluster {

/// An actor's way to wait without blocking: each step ends by naming the next, which runs in the same
/// mailbox. Steps still on their way when it is closed are dropped.
class strand {
 public:
  strand(const platform& platform, actor_runtime& actors)
      : platform_(platform), mailbox_(actors.spawn_mailbox()), gate_(platform.waiter) {}

  void post(task step) { mailbox_->post(gate_.guard(std::move(step))); }

  /// A callback for any thread, which runs `step` in the mailbox with its argument.
  template <class Argument, class Step>
  auto resume_with(Step step) {
    return gate_.guard([this, step = std::move(step)](Argument argument) {
      post([step, argument = std::move(argument)]() mutable { step(std::move(argument)); });
    });
  }

  /// Runs `work` on a storage thread, then `step` in the mailbox with its result.
  template <class Work, class Step>
  void after_storage(Work work, Step step) {
    platform_.storage.post(gate_.guard(
        [work = std::move(work),
         resume = resume_with<std::invoke_result_t<Work>>(std::move(step))]() mutable { resume(work()); }));
  }

  void at(instant due, task step) {
    platform_.clock.call_at(due, gate_.guard([this, step = std::move(step)] { post(step); }));
  }

  void after(duration delay, task step) { at(platform_.clock.now() + delay, std::move(step)); }

  /// Waits for the steps that are running.
  void close() { gate_.close(); }

 private:
  const platform& platform_;
  std::unique_ptr<executor> mailbox_;
  gate gate_;
};

/// How long to wait after `failures` in a row: `first`, doubled each time up to `longest`.
constexpr duration back_off(unsigned failures, duration first, duration longest) {
  return std::min(longest, first * (std::int64_t{1} << std::min(failures - 1, 20U)));
}

}  // namespace vitrine::cluster
