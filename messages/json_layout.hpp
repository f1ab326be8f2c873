#pragma once

#include <string>
#include <vector>

#include <google/protobuf/message.h>

// What options.proto says about a message type, worked out once for the JSON printer and parser.

namespace vitrine::detail {

struct field_layout {
  const google::protobuf::FieldDescriptor* field = nullptr;
  /// The name with its quotes and colon.
  std::string label{};
  bool time = false;
  bool secret = false;
  /// A map or `pairs`: entries whose first field is the key and whose second is the value.
  bool keyed = false;
  /// The prototype of what a `holds` field holds.
  const google::protobuf::Message* held = nullptr;
};

struct message_layout {
  bool sparse = false;
  bool field_mask = false;
  /// By `FieldDescriptor::index`.
  std::vector<field_layout> fields{};
};

/// Valid on the calling thread for as long as it lives. `type` must never be destroyed.
const message_layout& layout_of(const google::protobuf::Descriptor& type);

/// The key of a map or `pairs` entry as JSON spells it, without quotes.
std::string entry_key(const google::protobuf::Message& entry);

}  // namespace vitrine::detail
