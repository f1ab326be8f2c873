#include "cluster/replay/anonymiser.hpp"

#include <absl/strings/escaping.h>
#include <fmt/format.h>

#include "cluster/routing/router.hpp"
#include "cluster/store/shard_rows.hpp"
#include "cluster/store/store.hpp"
#include "messages/json_layout.hpp"
#include "messages/options.pb.h"

namespace vitrine::cluster {
namespace {

namespace proto = google::protobuf;

/// Parses `bytes`, lets `change` work on the message, and puts it back.
template <class Message, class Change>
status change_bytes(std::string& bytes, Change change) {
  auto message = VITRINE_TRY(from_bytes<Message>(bytes));
  VITRINE_TRY(change(message));
  bytes = to_bytes(message);
  return {};
}

}  // namespace

std::string anonymiser::pseudonym(std::string_view owner, std::string_view id) const {
  if (id.empty())
    return {};
  const auto stem = "user-" + absl::BytesToHexString(key_.derive(owner, id).substr(0, 12)) + '-';
  const auto shard = shard_of(owner, id, data_shards_);
  for (unsigned attempt = 0;; ++attempt)
    if (auto name = stem + std::to_string(attempt); shard_of(owner, name, data_shards_) == shard)
      return name;
}

void anonymiser::scramble(std::string& text) const {
  if (!text.empty())
    text = absl::BytesToHexString(key_.derive({}, text).substr(0, 16));
}

bool anonymiser::keeps_whole(const kind_registry& kinds, std::string_view row) {
  const auto [owner, of, key] = split_row_key(row);
  if (kinds.find(of) != nullptr)
    return true;
  if (owner.empty() && of >= shard_rows::state && of <= shard_rows::set_aside)
    return of != shard_rows::blob_holds && of != shard_rows::receipts;
  return std::ranges::any_of(kinds.all(), [&](const kind_definition& kind) {
    return std::ranges::count(kind.impersonal_tables, of) != 0;
  });
}

status anonymiser::rewrite(pb::Entry& entry) const {
  // Commands change length, so writes can no longer borrow from them.
  proto::RepeatedPtrField<pb::Write> writes;
  VITRINE_TRY(for_each_write(entry, [&](const pb::Write& write, const value_pieces& value) -> status {
    if (!VITRINE_TRY(rewrite(add_write(writes, write.operation(), write.key(), joined(value)))))
      writes.RemoveLast();
    return {};
  }));
  *entry.mutable_writes() = std::move(writes);
  for (auto& request : *entry.mutable_requests()) {
    scramble(*request.mutable_id());
    scramble(*request.mutable_idempotency_key());
    scramble(*request.mutable_fingerprint());
    for (auto& command : *request.mutable_commands())
      VITRINE_TRY(rewrite(command));
  }
  return {};
}

result<bool> anonymiser::rewrite(pb::Write& write) const {
  const auto [owner, of, key] = split_row_key(write.key());
  if (!keeps_whole(kinds_, write.key()) && (!owner.empty() || of != shard_rows::receipts))
    return false;
  if (write.operation() == pb::Write::erase_range)
    return true;
  if (const auto* kind = kinds_.find(of)) {
    VITRINE_TRY(rewrite_bytes(owner, *kind->state_type, *write.mutable_value()));
    rewrite_address(*write.mutable_key(), 0);
  } else if (owner.empty()) {
    VITRINE_TRY(rewrite_shard_row(write));
  }
  return true;
}

status anonymiser::rewrite_shard_row(pb::Write& write) const {
  auto& row = *write.mutable_key();
  auto& value = *write.mutable_value();
  const auto of = split_row_key(row).of;
  const auto after_table = shard_rows::key(of).size();
  const auto after_day = shard_rows::dated_key(of, 0).size();
  if (of == shard_rows::timers)
    rewrite_address(row, after_table + sizeof(std::uint64_t));
  if (of == shard_rows::jobs)
    rewrite_address(row, row.find('\0', after_table) + 1);
  if (write.operation() != pb::Write::put)
    return {};

  if (of == shard_rows::outbox || of == shard_rows::timers || of == shard_rows::jobs)
    return change_bytes<pb::Command>(value, [&](pb::Command& command) { return rewrite(command); });
  if (of == shard_rows::set_aside)
    return change_bytes<pb::SetAside>(value, [&](pb::SetAside& record) {
      scramble(*record.mutable_request_id());
      return rewrite(*record.mutable_command());
    });
  if (of == shard_rows::changes)
    return change_bytes<pb::Changes>(value, [&](pb::Changes& changed) {
      const auto subject = split_row_key(std::string_view(row).substr(after_day));
      if (const auto* kind = kinds_.find(subject.of); kind == nullptr || kind->keyed_by_user)
        for (auto& key : *changed.mutable_keys())
          key = pseudonym(subject.owner, key);
      return status{};
    });
  if (of == shard_rows::receipts)
    return change_bytes<pb::Receipt>(value, [&](pb::Receipt& receipt) {
      // A receipt must still stop a repeat, but does not say what type its reply has.
      auto key = row.substr(after_day);
      scramble(key);
      row.replace(after_day, std::string::npos, key);
      scramble(*receipt.mutable_fingerprint());
      receipt.clear_reply();
      return status{};
    });
  return {};
}

void anonymiser::rewrite_address(std::string& row, std::size_t offset) const {
  const auto [owner, states, key] = split_row_key(std::string_view(row).substr(offset));
  if (const auto* kind = kinds_.find(states); kind == nullptr || kind->keyed_by_user)
    row = row.substr(0, offset) + row_key(owner, states, pseudonym(owner, key));
}

status anonymiser::rewrite(pb::Command& command) const {
  const auto* kind = kinds_.find(command.kind());
  if (kind == nullptr)
    return fail(errc::invalid,
                fmt::format("The log has commands for the kind {}, which this program does not know, so it "
                            "cannot find their user ids",
                            command.kind()),
                "Export with the program that wrote the log");
  if (kind->keyed_by_user)
    command.set_key(pseudonym(command.owner(), command.key()));
  if (!command.set_aside().empty())
    command.set_set_aside("Crashed");
  // A body that does not parse was refused, and an empty one stands in for it.
  if (!rewrite_bytes(command.owner(), *kind->command_type, *command.mutable_body()))
    command.clear_body();
  return {};
}

status anonymiser::rewrite_bytes(std::string_view owner, const proto::Message& type,
                                 std::string& bytes) const {
  const std::unique_ptr<proto::Message> message(type.New());
  VITRINE_TRY(from_bytes(bytes, *message));
  message->DiscardUnknownFields();
  VITRINE_TRY(rewrite_fields(owner, *message));
  bytes = to_bytes(*message);
  return {};
}

status anonymiser::rewrite_fields(std::string_view owner, proto::Message& message) const {
  std::vector<const proto::FieldDescriptor*> present;
  message.GetReflection()->ListFields(message, &present);
  for (const auto* field : present)
    VITRINE_TRY(rewrite_field(owner, message, *field, field->options().GetExtension(pb::user_id)));
  return {};
}

status anonymiser::rewrite_field(std::string_view owner, proto::Message& message,
                                 const proto::FieldDescriptor& field, bool names_user) const {
  const auto& reflection = *message.GetReflection();
  const auto& layout = detail::layout_of(*message.GetDescriptor()).fields[field.index()];
  const bool is_text = field.cpp_type() == proto::FieldDescriptor::CPPTYPE_STRING;
  if (names_user && !is_text && !layout.keyed)
    return fail(errc::internal, field.full_name() + " is marked as a user id, but is not text");

  const bool list = field.is_repeated();
  for (int i = 0, size = list ? reflection.FieldSize(message, &field) : 1; i < size; ++i) {
    if (field.message_type() != nullptr) {
      auto& inner = list ? *reflection.MutableRepeatedMessage(&message, &field, i)
                         : *reflection.MutableMessage(&message, &field);
      VITRINE_TRY(rewrite_fields(owner, inner));
      // On a map, the mark is about its keys.
      if (names_user)
        VITRINE_TRY(rewrite_field(owner, inner, *field.message_type()->field(0), /*names_user=*/true));
    } else if (is_text && (names_user || layout.held != nullptr)) {
      auto text =
          list ? reflection.GetRepeatedString(message, &field, i) : reflection.GetString(message, &field);
      if (names_user)
        text = pseudonym(owner, text);
      else
        VITRINE_TRY(rewrite_bytes(owner, *layout.held, text));
      if (list)
        reflection.SetRepeatedString(&message, &field, i, std::move(text));
      else
        reflection.SetString(&message, &field, std::move(text));
    }
  }
  return {};
}

}  // namespace vitrine::cluster
