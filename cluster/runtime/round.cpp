#include "cluster/runtime/round.hpp"

#include <spdlog/spdlog.h>

#include "cluster/store/shard_rows.hpp"

namespace vitrine::cluster {

round::round(setting given, pb::ShardState state, const kind_registry& kinds, entity_host& entities,
             std::vector<pending_request> requests)
    : state_(std::move(state)),
      data_shards_(given.data_shards),
      now_(std::max(given.now, from_micros(state_.time()))),
      control_(std::move(given.control)),
      entities_(entities),
      requests_(std::move(requests)) {
  entry_.set_shard(given.shard);
  const auto want = [&](const std::string& row, std::string& destination) {
    wanted_rows_.push_back(row);
    destinations_.push_back(&destination);
  };
  for (const auto& pending : requests_) {
    for (auto& row : receipt_keys(pending.request))
      if (const auto [receipt, added] = receipts_.try_emplace(std::move(row)); added)
        want(receipt->first, receipt->second);
    for (const auto& command : pending.request.commands()) {
      const auto* kind = kinds.find(command.kind());
      const auto [member, added] =
          kind != nullptr ? entities_.enlist(*kind, command) : std::pair<entity_host::member*, bool>{};
      members_.push_back(member);
      if (added)
        want(member->first, member->second.stored);
      if (command.due() != 0 && member != nullptr)
        if (const auto [timer, first] =
                timers_.try_emplace(shard_rows::timer_key(command.due(), member->first));
            first)
          want(timer->first, timer->second);
    }
  }
}

void round::apply(std::vector<std::string> rows) {
  for (std::size_t i = 0; i < rows.size(); ++i)
    *destinations_[i] = std::move(rows[i]);
  std::span<entity_host::member* const> rest = members_;
  for (auto& pending : requests_) {
    const auto count = static_cast<std::size_t>(pending.request.commands_size());
    run_request(pending, rest.first(count));
    rest = rest.subspan(count);
  }
  close_entry();
}

void round::run_request(pending_request& pending, std::span<entity_host::member* const> entities) {
  auto& request = pending.request;
  if (request.has_delivered()) {
    const auto outbox = shard_rows::outbox_prefix(request.delivered().to_shard());
    for (const auto sequence : request.delivered().sequences())
      add_write(*entry_.mutable_writes(), pb::Write::erase, outbox + ordered(sequence));
  }

  int ran = 0;
  for (; ran < request.commands_size(); ++ran, ++logged_commands_) {
    pb::Reply reply;
    if (!run_command({*request.mutable_commands(ran), entities[ran], pending}, reply))
      break;
    pending.crashes = 0;
    *pending.response.add_replies() = std::move(reply);
  }

  pending.interrupted = ran < request.commands_size();
  if (!pending.interrupted) {
    *entry_.add_requests() = std::move(request);
  } else if (ran > 0) {
    auto& logged = *entry_.add_requests() = request;
    logged.mutable_commands()->DeleteSubrange(ran, request.commands_size() - ran);
    request.mutable_commands()->DeleteSubrange(0, ran);
  }
}

bool round::run_command(const step& next, pb::Reply& reply) {
  auto& command = next.command;
  const auto& request = next.of.request;
  if (request.has_from_shard())
    if (const auto last = state_.mail_received().find(request.from_shard());
        last != state_.mail_received().end() && command.mail_sequence() <= last->second)
      return true;
  if (answer_from_receipt(request, reply))
    return true;
  // A timer whose row is gone has fired already, or was cancelled.
  auto* timer = command.due() != 0 && next.entity != nullptr
                    ? &timers_[shard_rows::timer_key(command.due(), next.entity->first)]
                    : nullptr;
  if (timer != nullptr && timer->empty())
    return true;

  if (command.set_aside().empty()) {
    if (auto crash = call_entity(next, reply)) {
      spdlog::error("The {} {:.200} of {} crashed: {}", command.kind(), command.key(), command.owner(),
                    *crash);
      if (++next.of.crashes < next.of.crashes_allowed)
        return false;
      command.set_set_aside("Crashed: " + *crash);
    }
  }
  if (!command.set_aside().empty())
    set_aside(next, reply);

  if (timer != nullptr)
    timer->clear();
  if (request.has_from_shard()) {
    (*state_.mutable_mail_received())[request.from_shard()] = command.mail_sequence();
    mail_received_ = true;
  }
  write_receipt(request, reply);
  return true;
}

std::optional<std::string> round::call_entity(const step& next, pb::Reply& reply) {
  if (next.entity == nullptr)
    return "This program has no such kind of entity";
  auto& writes = *entry_.mutable_writes();
  const int writes_before = writes.size();
  auto& slot = next.entity->second;
  turn::effects yielded{writes};
  turn turn(next.command, slot.kind->states, now_, *control_, yielded);
  if (next.command.due() != 0)
    turn.cancel_timer(from_micros(next.command.due()));
  const int writes_kept_on_refusal = writes.size();

  auto outcome = entities_.call(slot, turn, next.of.request.bulk());
  if (outcome.crash) {
    writes.DeleteSubrange(writes_before, writes.size() - writes_before);
  } else if (!outcome.applied) {
    writes.DeleteSubrange(writes_kept_on_refusal, writes.size() - writes_kept_on_refusal);
    to_message(outcome.applied.error(), *reply.mutable_refusal());
  } else {
    reply.set_body(std::move(yielded.reply));
    keep(next, yielded);
  }
  return std::move(outcome.crash);
}

void round::keep(const step& next, turn::effects& yielded) {
  auto& writes = *entry_.mutable_writes();
  auto& [row, slot] = *next.entity;
  if (yielded.state != slot.stored) {
    slot.stored = std::move(yielded.state);
    auto& write = add_write(writes, slot.stored.empty() ? pb::Write::erase : pb::Write::put, row);
    const std::string_view state = slot.stored;
    if (yielded.payload_size == 0) {
      write.set_value(slot.stored);
    } else {
      write.mutable_value()
          ->append(state.substr(0, yielded.payload_in_state))
          .append(state.substr(yielded.payload_in_state + yielded.payload_size));
      write.set_splice_command(logged_commands_);
      write.set_splice_offset(static_cast<std::uint32_t>(yielded.payload_in_body));
      write.set_splice_size(static_cast<std::uint32_t>(yielded.payload_size));
      write.set_splice_at(static_cast<std::uint32_t>(yielded.payload_in_state));
    }
  }
  for (auto& mail : yielded.mail) {
    state_.set_last_mail_sequence(state_.last_mail_sequence() + 1);
    mail.set_mail_sequence(state_.last_mail_sequence());
    add_write(writes, pb::Write::put,
              shard_rows::outbox_prefix(shard_of(mail, data_shards_)) + ordered(mail.mail_sequence()),
              to_bytes(mail));
  }
  if (yielded.published)
    changes_[row_key(next.command.owner(), slot.kind->states)].add_keys(next.command.key());
}

void round::set_aside(const step& next, pb::Reply& reply) {
  auto& writes = *entry_.mutable_writes();
  pb::SetAside record;
  record.set_time(to_micros(now_));
  record.set_request_id(next.of.request.id());
  *record.mutable_command() = next.command;
  add_write(writes, pb::Write::put,
            shard_rows::dated_key(shard_rows::set_aside, shard_rows::day_of(now_),
                                  ordered(state_.sequence() + 1) + ordered(logged_commands_)),
            to_bytes(record));
  if (next.command.due() != 0 && next.entity != nullptr)
    add_write(writes, pb::Write::erase, shard_rows::timer_key(next.command.due(), next.entity->first));
  to_message({errc::internal, "The command was set aside. " + next.command.set_aside(),
              "An operator can see it at /v1/node/set-aside"},
             *reply.mutable_refusal());
}

std::vector<std::string> round::receipt_keys(const pb::Request& request) const {
  std::vector<std::string> keys;
  if (!request.idempotency_key().empty() && request.commands_size() == 1)
    for (std::uint32_t age = 0; age <= shard_rows::receipt_days; ++age)
      keys.push_back(shard_rows::dated_key(shard_rows::receipts, shard_rows::day_of(now_) - age,
                                           request.idempotency_key()));
  return keys;
}

bool round::answer_from_receipt(const pb::Request& request, pb::Reply& reply) {
  for (const auto& row : receipt_keys(request)) {
    pb::Receipt receipt;
    if (receipts_[row].empty() || !receipt.ParseFromString(receipts_[row]))
      continue;
    if (receipt.fingerprint() == request.fingerprint())
      reply = receipt.reply();
    else
      to_message({errc::conflict, "This Idempotency-Key was used for a different call",
                  "Use a new key for each call"},
                 *reply.mutable_refusal());
    return true;
  }
  return false;
}

void round::write_receipt(const pb::Request& request, const pb::Reply& reply) {
  const auto rows = receipt_keys(request);
  if (rows.empty() || reply.has_refusal())
    return;
  pb::Receipt receipt;
  receipt.set_fingerprint(request.fingerprint());
  *receipt.mutable_reply() = reply;
  add_write(*entry_.mutable_writes(), pb::Write::put, rows.front(),
            receipts_[rows.front()] = to_bytes(receipt));
}

void round::close_entry() {
  auto& writes = *entry_.mutable_writes();
  if (writes.empty() && changes_.empty() && !mail_received_)
    return;
  const auto today = shard_rows::day_of(now_);
  if (state_.sequence() > 0 && today != shard_rows::day_of(from_micros(state_.time())))
    for (const auto& [dated, days] : shard_rows::days_kept)
      add_write(writes, pb::Write::erase_range, shard_rows::key(dated),
                shard_rows::dated_key(dated, today - std::min(days, today)));

  state_.set_sequence(state_.sequence() + 1);
  state_.set_time(to_micros(now_));
  for (const auto& [owner_and_kind, changed] : changes_)
    add_write(writes, pb::Write::put,
              shard_rows::dated_key(shard_rows::changes, today, owner_and_kind) + ordered(state_.sequence()),
              to_bytes(changed));
  add_write(writes, pb::Write::put, shard_rows::key(shard_rows::state), to_bytes(state_));

  entry_.set_epoch(state_.epoch());
  entry_.set_sequence(state_.sequence());
  entry_.set_time(to_micros(now_));
  entry_.set_control_version(control_->version());
}

}  // namespace vitrine::cluster
