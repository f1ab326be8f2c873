#include "cluster/runtime/turn.hpp"

#include "cluster/store/shard_rows.hpp"

namespace vitrine::cluster {
namespace {

std::string terminated(std::string_view name) {
  return std::string(name) + '\0';
}

/// Zero would mean that a command is no timer, and less would sort last.
std::int64_t due_micros(instant due) {
  return std::max<std::int64_t>(to_micros(due), 1);
}

}  // namespace

pb::Write& add_write(google::protobuf::RepeatedPtrField<pb::Write>& writes, pb::Write::Operation operation,
                     std::string key, std::string value) {
  auto& write = *writes.Add();
  write.set_operation(operation);
  write.set_key(std::move(key));
  write.set_value(std::move(value));
  return write;
}

void turn::put(table of, std::string_view key, std::string value) {
  add_write(yielded_.writes, pb::Write::put, row_key(owner(), of, key), std::move(value));
}

void turn::erase(table of, std::string_view key) {
  add_write(yielded_.writes, pb::Write::erase, row_key(owner(), of, key));
}

void turn::erase_all(table of, std::string_view prefix) {
  const auto first = row_key(owner(), of, prefix);
  add_write(yielded_.writes, pb::Write::erase_range, first, past_prefix(first));
}

std::string turn::own_key(table of, std::string_view first) const {
  return shard_rows::key(of, first) + row_key(owner(), states_, key());
}

pb::Command turn::to_self(const google::protobuf::MessageLite& body) const {
  pb::Command command;
  command.set_kind(command_.kind());
  command.set_owner(owner());
  command.set_key(key());
  command.set_body(to_bytes(body));
  if (command_.has_shard())
    command.set_shard(command_.shard());
  return command;
}

void turn::set_timer(instant due, const google::protobuf::MessageLite& command) {
  auto timer = to_self(command);
  timer.set_due(due_micros(due));
  add_write(yielded_.writes, pb::Write::put,
            shard_rows::timer_key(timer.due(), row_key(owner(), states_, key())), to_bytes(timer));
}

void turn::cancel_timer(instant due) {
  add_write(yielded_.writes, pb::Write::erase,
            shard_rows::timer_key(due_micros(due), row_key(owner(), states_, key())));
}

void turn::start_job(std::string_view name, const google::protobuf::MessageLite& body) {
  add_write(yielded_.writes, pb::Write::put, own_key(shard_rows::jobs, terminated(name)),
            to_bytes(to_self(body)));
}

void turn::end_job(std::string_view name) {
  add_write(yielded_.writes, pb::Write::erase, own_key(shard_rows::jobs, terminated(name)));
}

void turn::hold_blob(std::string_view id, std::string_view reason) {
  add_write(yielded_.writes, pb::Write::put,
            own_key(shard_rows::blob_holds, terminated(id) + terminated(reason)));
}

void turn::release_blob(std::string_view id, std::string_view reason) {
  add_write(yielded_.writes, pb::Write::erase,
            own_key(shard_rows::blob_holds, terminated(id) + terminated(reason)));
}

void turn::finish(std::string state, std::string reply) {
  yielded_.state = std::move(state);
  yielded_.reply = std::move(reply);
  yielded_.payload_in_state = yielded_.state.find(payload_);
  yielded_.payload_in_body = body().find(payload_);
  if (yielded_.payload_in_state != std::string::npos && yielded_.payload_in_body != std::string::npos)
    yielded_.payload_size = payload_.size();
}

}  // namespace vitrine::cluster
