#include "cluster/runtime/courier.hpp"

#include <spdlog/spdlog.h>

#include "cluster/store/shard_rows.hpp"

namespace vitrine::cluster {
namespace {

constexpr int max_batch_commands = 512;
constexpr std::size_t max_batch_bytes = 4 * config::mib;

}  // namespace

courier::courier(const services& services, const kind_registry& kinds, actor_runtime& actors)
    : services_(services), kinds_(kinds), strand_(services.platform, actors) {}

courier::~courier() {
  strand_.close();
}

status courier::resume(shard_id shard) {
  timer_set(shard, instant{});
  auto mail = services_.rows.scan(shard, shard_rows::key(shard_rows::outbox));
  while (mail.valid()) {
    const auto to = from_ordered<shard_id>(mail.key());
    mail_waiting(shard, to);
    mail.skip_to(ordered(to + 1));
  }
  return mail.finish();
}

void courier::mail_waiting(shard_id from, shard_id to) {
  strand_.post([=, this] { pump({from, to, /*timers=*/false}); });
}

void courier::timer_set(shard_id shard, instant due) {
  strand_.post([=, this] { set_alarm({shard, shard, /*timers=*/true}, due); });
}

void courier::set_alarm(route_id id, instant due) {
  auto& alarm = routes_[id].alarm;
  if (alarm && *alarm <= due)
    return;
  alarm = due;
  strand_.at(due, [this, id, due] {
    if (routes_[id].alarm != due)
      return;
    routes_[id].alarm.reset();
    pump(id);
  });
}

void courier::pump(route_id id) {
  auto& route = routes_[id];
  route.again = std::exchange(route.busy, true);
  if (route.again)
    return;
  strand_.after_storage([this, id] { return read_batch(id); },
                        [this, id](result<batch> next) {
                          if (next && next->next_due)
                            set_alarm(id, *next->next_due);
                          if (next && !next->request.commands().empty())
                            deliver(id, std::move(next->request));
                          else
                            end_batch(id, next.map([](const batch& /*empty*/) {}));
                        });
}

result<courier::batch> courier::read_batch(route_id id) const {
  batch next;
  next.request.set_id(id.timers ? "timers" : "outbox");
  const auto now = services_.platform.clock.now();
  auto row = services_.rows.scan(
      id.from, id.timers ? shard_rows::key(shard_rows::timers) : shard_rows::outbox_prefix(id.to));
  for (std::size_t bytes = 0;
       row.valid() && next.request.commands_size() < max_batch_commands && bytes < max_batch_bytes;
       row.next()) {
    bytes += row.value().size();
    auto command = VITRINE_TRY(from_bytes<pb::Command>(row.value()));
    if (from_micros(command.due()) > now) {
      next.next_due = from_micros(command.due());
      break;
    }
    // Only its kind can erase a timer, so one of an unknown kind waits for a program that has it.
    if (!id.timers || kinds_.find(command.kind()) != nullptr)
      *next.request.add_commands() = std::move(command);
  }
  VITRINE_TRY(row.finish());
  return next;
}

void courier::deliver(route_id id, pb::Request request) {
  routes_[id].again = true;
  const auto end =
      strand_.resume_with<result<pb::Response>>([this, id](const result<pb::Response>& response) {
        end_batch(id, response.map([](const pb::Response& /*dropped*/) {}));
      });
  if (id.timers) {
    services_.router.send(id.to, std::move(request), end);
    return;
  }
  request.set_from_shard(id.from);
  pb::Request receipt;
  receipt.set_id(request.id());
  receipt.mutable_delivered()->set_to_shard(id.to);
  for (const auto& command : request.commands())
    receipt.mutable_delivered()->add_sequences(command.mail_sequence());
  services_.router.send(id.to, std::move(request),
                        strand_.resume_with<result<pb::Response>>(
                            [this, id, receipt, end](const result<pb::Response>& response) {
                              if (response)
                                services_.router.send(id.from, receipt, end);
                              else
                                end_batch(id, fail(response.error()));
                            }));
}

void courier::end_batch(route_id id, const status& outcome) {
  using namespace std::chrono_literals;
  auto& route = routes_[id];
  if (outcome) {
    route.failures = 0;
    route.busy = false;
    if (route.again)
      pump(id);
    return;
  }
  spdlog::warn("Shard {} cannot deliver to shard {}, and will try again: {}", id.from, id.to,
               outcome.error().detail());
  strand_.after(back_off(++route.failures, 100ms, 30s), [this, id] {
    routes_[id].busy = false;
    pump(id);
  });
}

}  // namespace vitrine::cluster
