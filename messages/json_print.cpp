#include <algorithm>
#include <array>
#include <cmath>
#include <iterator>

#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <unicode/utf8.h>

#include "messages/json.hpp"
#include "messages/json_layout.hpp"
#include "messages/time.hpp"

namespace vitrine {
namespace {

namespace proto = google::protobuf;
using detail::field_layout;
using proto::FieldDescriptor;

/// The bytes that stand for themselves in a JSON string.
constexpr auto plain_bytes = [] {
  std::array<bool, 256> plain{};
  for (std::size_t byte = 0x20; byte < 0x80; ++byte)
    plain[byte] = byte != '"' && byte != '\\';
  return plain;
}();

/// The length of the UTF-8 character that starts `text`, or zero if there is none.
std::size_t character_length(std::string_view text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  std::size_t length = 0;
  UChar32 character = 0;
  U8_NEXT(bytes, length, text.size(), character);  // NOLINT(bugprone-inc-dec-in-conditions)
  return character < 0 ? 0 : length;
}

void append_escape(unsigned char byte, std::string& out) {
  constexpr std::string_view named = "\"\\\n\r\t";
  if (const auto at = named.find(static_cast<char>(byte)); at != std::string_view::npos)
    out += {'\\', "\"\\nrt"[at]};
  else if (byte < 0x20)
    out += fmt::format("\\u{:04x}", byte);
  else
    out += "\uFFFD";
}

template <class Number>
void append_number(Number number, std::string& out) {
  if constexpr (std::is_integral_v<Number>) {
    const fmt::format_int digits(number);
    out.append(digits.data(), digits.size());
  } else {
    out += std::isfinite(number) ? fmt::to_string(number) : "null";
  }
}

/// Replaces the comma after the last member, if there is one.
void close_with(char bracket, std::string& out) {
  if (out.back() == ',')
    out.pop_back();
  out += bracket;
}

void append_text(const std::string& text, const field_layout& layout, std::string& out) {
  if (layout.field->type() == FieldDescriptor::TYPE_STRING)
    return append_json_string(text, out);
  if (layout.held != nullptr) {
    const std::unique_ptr<proto::Message> held(layout.held->New());
    if (held->ParseFromString(text))
      return append_json(*held, out);
    // Damaged bytes may hold a secret field, so they are not shown.
    out += "null";
    return;
  }
  append_json_string(absl::Base64Escape(text), out);
}

void append_enum(int number, const proto::EnumDescriptor& type, std::string& out) {
  if (const auto* value = type.FindValueByNumber(number))
    append_json_string(value->name(), out);
  else
    append_number(number, out);
}

/// Appends the element `index` of a list, or with -1 the value of a singular field.
void append_value(const proto::Message& message, const proto::Reflection& reflection,
                  const field_layout& layout, int index, std::string& out) {
  const auto* field = layout.field;
#define VITRINE_GET(Type) \
  (index < 0 ? reflection.Get##Type(message, field) : reflection.GetRepeated##Type(message, field, index))
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_STRING: {
      std::string scratch;
      return append_text(index < 0 ? reflection.GetStringReference(message, field, &scratch)
                                   : reflection.GetRepeatedStringReference(message, field, index, &scratch),
                         layout, out);
    }
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return append_json(VITRINE_GET(Message), out);
    case FieldDescriptor::CPPTYPE_INT64:
      if (layout.time)
        return append_json_string(to_rfc3339(from_micros(VITRINE_GET(Int64))), out);
      return append_number(VITRINE_GET(Int64), out);
    case FieldDescriptor::CPPTYPE_INT32:
      return append_number(VITRINE_GET(Int32), out);
    case FieldDescriptor::CPPTYPE_UINT32:
      return append_number(VITRINE_GET(UInt32), out);
    case FieldDescriptor::CPPTYPE_UINT64:
      return append_number(VITRINE_GET(UInt64), out);
    case FieldDescriptor::CPPTYPE_FLOAT:
      return append_number(VITRINE_GET(Float), out);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return append_number(VITRINE_GET(Double), out);
    case FieldDescriptor::CPPTYPE_ENUM:
      return append_enum(VITRINE_GET(EnumValue), *field->enum_type(), out);
    case FieldDescriptor::CPPTYPE_BOOL:
      out += VITRINE_GET(Bool) ? "true" : "false";
  }
#undef VITRINE_GET
}

void append_list(const proto::Message& message, const proto::Reflection& reflection,
                 const field_layout& layout, std::string& out) {
  out += '[';
  for (int i = 0, size = reflection.FieldSize(message, layout.field); i < size; ++i) {
    append_value(message, reflection, layout, i, out);
    out += ',';
  }
  close_with(']', out);
}

void append_entries(const proto::Message& message, const proto::Reflection& reflection,
                    const field_layout& layout, std::string& out) {
  std::vector<std::pair<std::string, const proto::Message*>> entries;
  for (int i = 0, size = reflection.FieldSize(message, layout.field); i < size; ++i) {
    const auto& entry = reflection.GetRepeatedMessage(message, layout.field, i);
    entries.emplace_back(detail::entry_key(entry), &entry);
  }
  std::ranges::sort(entries);
  const auto& value = detail::layout_of(*layout.field->message_type()).fields[1];
  out += '{';
  for (const auto& [key, entry] : entries) {
    if (value.secret)
      break;
    append_json_string(key, out);
    out += ':';
    if (value.field->is_repeated())
      append_list(*entry, *entry->GetReflection(), value, out);
    else
      append_value(*entry, *entry->GetReflection(), value, -1, out);
    out += ',';
  }
  close_with('}', out);
}

void append_member(const proto::Message& message, const proto::Reflection& reflection,
                   const field_layout& layout, std::string& out) {
  if (layout.secret)
    return;
  out += layout.label;
  if (layout.keyed)
    append_entries(message, reflection, layout, out);
  else if (layout.field->is_repeated())
    append_list(message, reflection, layout, out);
  else
    append_value(message, reflection, layout, -1, out);
  out += ',';
}

/// A time and a held message have no zero to show.
bool shown_when_empty(const field_layout& layout) {
  return layout.field->is_repeated() ||
         (!layout.field->has_presence() && !layout.time && layout.held == nullptr);
}

}  // namespace

void append_json_string(std::string_view text, std::string& out) {
  out += '"';
  std::size_t copied = 0;
  for (std::size_t at = 0; at < text.size();) {
    const auto byte = static_cast<unsigned char>(text[at]);
    if (plain_bytes[byte]) {
      ++at;
    } else if (const auto length = byte < 0x80 ? 0 : character_length(text.substr(at)); length > 0) {
      at += length;
    } else {
      out += text.substr(copied, at - copied);
      append_escape(byte, out);
      copied = ++at;
    }
  }
  out += text.substr(copied);
  out += '"';
}

void append_json(const proto::Message& message, std::string& out) {
  const auto& layout = detail::layout_of(*message.GetDescriptor());
  const auto& reflection = *message.GetReflection();
  if (layout.field_mask)
    return append_list(message, reflection, layout.fields[0], out);
  out += '{';
  if (layout.sparse) {
    std::vector<const FieldDescriptor*> present;
    reflection.ListFields(message, &present);
    for (const auto* field : present)
      append_member(message, reflection, layout.fields[field->index()], out);
  } else {
    for (const auto& field : layout.fields)
      if (shown_when_empty(field) || reflection.HasField(message, field.field))
        append_member(message, reflection, field, out);
  }
  close_with('}', out);
}

std::string to_json(const proto::Message& message) {
  std::string out;
  append_json(message, out);
  return out;
}

}  // namespace vitrine
