#include "cluster/replay/command_lines.hpp"
#include "cluster/replay/replayers.hpp"
#include "cluster/store/shard_rows.hpp"

namespace vitrine::cluster {
namespace {

result<pb::Response> commit_at(engine& target, shard_id shard, instant time, pb::Request request) {
  pb::Entry entry;
  entry.set_shard(shard);
  entry.set_time(to_micros(time));
  *entry.add_requests() = std::move(request);
  return VITRINE_TRY(target.rerun(std::move(entry), target.services().control.get())).second;
}

/// Takes a message like `command` out of the outbox where an earlier line left it, so that it arrives once.
status clear_from_outbox(engine& target, const pb::Command& command, instant time) {
  const auto shards = target.folder().manifest().shards();
  const auto to = shard_of(command, shards);
  for (shard_id from = 0; from <= shards; ++from) {
    auto row = target.services().rows.scan(from, shard_rows::outbox_prefix(to));
    for (; row.valid(); row.next()) {
      const auto mail = VITRINE_TRY(from_bytes<pb::Command>(row.value()));
      if (std::tie(mail.kind(), mail.owner(), mail.key(), mail.body()) !=
          std::tie(command.kind(), command.owner(), command.key(), command.body()))
        continue;
      pb::Request receipt;
      receipt.mutable_delivered()->set_to_shard(to);
      receipt.mutable_delivered()->add_sequences(mail.mail_sequence());
      VITRINE_TRY(commit_at(target, from, time, std::move(receipt)));
      return {};
    }
    VITRINE_TRY(row.finish());
  }
  return {};
}

/// Whether an earlier line set the timer that `command` came from.
result<bool> timer_is_set(const engine& target, shard_id shard, const pb::Command& command) {
  const auto entity = row_key(command.owner(), target.kinds().find(command.kind())->states, command.key());
  return VITRINE_TRY(target.services().rows.get(shard, shard_rows::timer_key(command.due(), entity)))
      .has_value();
}

}  // namespace

result<replay_report> replay_typed(engine& target, const file& lines, const replay_options& options) {
  replay_report report;
  auto time = std::chrono::floor<std::chrono::seconds>(target.services().platform.clock.now()) + duration{};
  VITRINE_TRY(read_command_lines(lines, target.kinds(), [&](command_line& line) -> status {
    if (line.position > options.until.value_or(UINT64_MAX))
      return {};
    time = line.time.value_or(time);
    report.end_time = std::max(report.end_time.value_or(time), time);
    if (line.mail)
      VITRINE_TRY(clear_from_outbox(target, line.command, time));
    const auto shard = shard_of(line.command, target.folder().manifest().shards());
    // A shard would drop it as a repeat.
    if (line.command.due() != 0 && !VITRINE_TRY(timer_is_set(target, shard, line.command)))
      line.command.clear_due();
    const auto response = VITRINE_TRY(
        commit_at(target, shard, time, make_request(std::move(line.request_id), std::move(line.command))));
    ++report.replayed;
    const auto& reply = response.replies(0);
    if (reply.has_refusal() && report.refused++ < replay_report::max_listed_refusals)
      report.refusals.push_back({line.line, from_message(reply.refusal())});
    if (options.on_reply)
      options.on_reply(line.position, reply);
    return {};
  }));
  return report;
}

}  // namespace vitrine::cluster
