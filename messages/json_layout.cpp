#include "messages/json_layout.hpp"

#include <unordered_map>

#include <google/protobuf/text_format.h>

#include "messages/options.pb.h"

namespace vitrine::detail {
namespace {

namespace proto = google::protobuf;

/// `name` is a full name, or one within the package of `field`.
const proto::Message* held_prototype(const proto::FieldDescriptor& field, const std::string& name) {
  const auto* pool = proto::DescriptorPool::generated_pool();
  const auto* type = pool->FindMessageTypeByName(name);
  if (type == nullptr)
    type = pool->FindMessageTypeByName(field.file()->package() + "." + name);
  return type == nullptr ? nullptr : proto::MessageFactory::generated_factory()->GetPrototype(type);
}

message_layout make_layout(const proto::Descriptor& type) {
  message_layout layout{.sparse = type.options().GetExtension(pb::sparse),
                        .field_mask = type.full_name() == "google.protobuf.FieldMask"};
  for (int i = 0; i < type.field_count(); ++i) {
    const auto& field = *type.field(i);
    const auto& options = field.options();
    const auto& holds = options.GetExtension(pb::holds);
    layout.fields.push_back({.field = &field,
                             .label = '"' + field.name() + "\":",
                             .time = options.GetExtension(pb::time),
                             .secret = options.GetExtension(pb::secret),
                             .keyed = field.is_map() || options.GetExtension(pb::pairs),
                             .held = holds.empty() ? nullptr : held_prototype(field, holds)});
  }
  return layout;
}

}  // namespace

const message_layout& layout_of(const proto::Descriptor& type) {
  // One cache for each thread, so that printing takes no lock.
  thread_local std::unordered_map<const proto::Descriptor*, message_layout> layouts;
  auto found = layouts.find(&type);
  if (found == layouts.end())
    found = layouts.emplace(&type, make_layout(type)).first;
  return found->second;
}

std::string entry_key(const proto::Message& entry) {
  const auto* key = entry.GetDescriptor()->field(0);
  if (key->cpp_type() == proto::FieldDescriptor::CPPTYPE_STRING)
    return entry.GetReflection()->GetString(entry, key);
  std::string text;
  proto::TextFormat::PrintFieldValueToString(entry, key, -1, &text);
  return text;
}

}  // namespace vitrine::detail
