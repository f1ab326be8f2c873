#include "actors/feeds/rows/schema.hpp"

#include "messages/options.pb.h"
#include "messages/product.pb.h"

namespace vitrine::feeds {
namespace {

using google::protobuf::FieldDescriptor;

value_kind kind_of(const FieldDescriptor& field) {
  const std::string_view name = field.name();
  if (const auto* message = field.message_type()) {
    if (message == pb::Money::descriptor())
      return value_kind::money;
    return message == pb::Period::descriptor() ? value_kind::period : value_kind::structure;
  }
  if (field.options().GetExtension(pb::time))
    return value_kind::date;
  if (field.type() != FieldDescriptor::TYPE_STRING)
    return field.type() == FieldDescriptor::TYPE_BOOL ? value_kind::flag : value_kind::count;
  if (name.ends_with("link") || name == "ads_redirect")
    return value_kind::link;
  if (name.ends_with("gtin"))
    return value_kind::gtin;
  return vocabulary_of(name).empty() ? value_kind::text : value_kind::word;
}

field_spec describe(const FieldDescriptor& field) {
  field_spec spec{field.name(), field.number(), kind_of(field), field.is_repeated(),
                  vocabulary_of(field.name())};
  if (const auto* message = field.message_type())
    for (int number = 1; const auto* part = message->FindFieldByNumber(number); ++number)
      spec.parts.push_back(describe(*part));
  return spec;
}

}  // namespace

std::span<const field_spec> product_schema() {
  static const auto fields = [] {
    std::vector<field_spec> described(pb::Product::kAttributesFieldNumber + 1);
    const auto& product = *pb::Product::descriptor();
    for (int i = 0; i < product.field_count(); ++i)
      described.at(product.field(i)->number()) = describe(*product.field(i));
    return described;
  }();
  return fields;
}

}  // namespace vitrine::feeds
