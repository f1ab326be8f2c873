#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include <absl/strings/escaping.h>
#include <boost/json/parse.hpp>
#include <boost/json/parser.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "messages/json.hpp"
#include "messages/json_layout.hpp"
#include "messages/time.hpp"

namespace vitrine {
namespace {

namespace json = boost::json;
namespace proto = google::protobuf;
using detail::field_layout;
using proto::FieldDescriptor;

constexpr std::size_t max_json_depth = 64;
constexpr std::size_t max_quoted_bytes = 100;

/// Enough of the client's text to recognise it by.
std::string excerpt(std::string_view text) {
  return text.size() <= max_quoted_bytes ? std::string(text)
                                         : fmt::format("{}...", text.substr(0, max_quoted_bytes));
}

/// Where a value stands in the document. Spelled out only for an error.
struct json_place {
  const json_place* parent = nullptr;
  std::string_view name{};
  std::optional<std::size_t> index{};

  std::string path() const {
    if (parent == nullptr)
      return {};
    const auto above = parent->path();
    if (index)
      return fmt::format("{}[{}]", above, *index);
    return above.empty() ? excerpt(name) : above + "." + excerpt(name);
  }

  std::string subject() const {
    return parent == nullptr ? "The JSON" : fmt::format("The field \"{}\"", path());
  }
};

/// Never quotes a string, which may be a secret.
std::string kind_of(const json::value& value) {
  if (value.is_string())
    return "a string";
  if (value.is_structured())
    return value.is_array() ? "a list" : "an object";
  if (value.is_number())
    return "a number";
  return json::serialize(value);
}

tl::unexpected<error> mismatch(const json_place& place, std::string_view expected, const json::value& found,
                               std::string cure = {}) {
  return fail(errc::invalid, fmt::format("{} must be {}, not {}", place.subject(), expected, kind_of(found)),
              std::move(cure));
}

template <class NameAt>
std::string joined_names(int count, NameAt name_at) {
  std::string names;
  for (int i = 0; i < count; ++i)
    names += (i == 0 ? "" : ", ") + name_at(i);
  return names;
}

result<const FieldDescriptor*> find_field(const proto::Descriptor& type, const json_place& place) {
  if (const auto* field = type.FindFieldByName(std::string(place.name)))
    return field;
  const auto known = joined_names(type.field_count(), [&](int i) { return type.field(i)->name(); });
  return fail(errc::invalid, place.subject() + " is unknown",
              known.empty() ? "Leave it out" : "The known fields are " + known);
}

template <class Integer>
result<Integer> read_integer(const json::value& value, const json_place& place) {
  if (!value.is_number())
    return mismatch(place, "a whole number", value, value.is_string() ? "Write it without quotes" : "");
  json::error_code inexact;
  const auto number = value.to_number<Integer>(inexact);
  if (inexact)
    return fail(errc::invalid,
                fmt::format("{} must be a whole number from {} to {}", place.subject(),
                            std::numeric_limits<Integer>::min(), std::numeric_limits<Integer>::max()));
  return number;
}

template <class Real>
result<Real> read_real(const json::value& value, const json_place& place) {
  if (!value.is_number())
    return mismatch(place, "a number", value);
  const auto number = value.to_number<double>();
  if (!(std::abs(number) <= std::numeric_limits<Real>::max()))
    return fail(errc::invalid, place.subject() + " is too large a number");
  return static_cast<Real>(number);
}

result<bool> read_bool(const json::value& value, const json_place& place) {
  if (!value.is_bool())
    return mismatch(place, "true or false", value);
  return value.get_bool();
}

result<std::int64_t> read_time(const json::value& value, const json_place& place) {
  const auto time = value.is_string() ? parse_rfc3339(value.get_string()) : std::nullopt;
  if (!time)
    return fail(errc::invalid, place.subject() + " must be an RFC 3339 time",
                "Write it like \"2030-03-02T22:30:00Z\", with its offset");
  return to_micros(*time);
}

result<int> read_enum(const json::value& value, const proto::EnumDescriptor& type, const json_place& place) {
  const auto cure = [&] {
    return "Use one of " + joined_names(type.value_count(), [&](int i) { return type.value(i)->name(); });
  };
  if (!value.is_string())
    return mismatch(place, "a string", value, cure());
  if (const auto* known = type.FindValueByName(std::string(value.get_string())))
    return known->number();
  return fail(errc::invalid, fmt::format("{} cannot be \"{}\"", place.subject(), excerpt(value.get_string())),
              cure());
}

result<std::string> read_text(const json::value& value, const FieldDescriptor& field,
                              const json_place& place) {
  if (!value.is_string())
    return mismatch(place, "a string", value,
                    value.is_number() ? "Put it in quotes, which keep every digit as written" : "");
  std::string text(value.get_string());
  if (field.type() == FieldDescriptor::TYPE_STRING)
    return text;
  std::string bytes;
  if (!absl::Base64Unescape(text, &bytes))
    return fail(errc::invalid, place.subject() + " must be base64");
  return bytes;
}

/// JSON spells every key as a string, whatever its type in the map.
json::value typed_key(std::string_view key, const FieldDescriptor& field) {
  if (field.cpp_type() == FieldDescriptor::CPPTYPE_STRING)
    return json::string(key);
  json::error_code malformed;
  auto value = json::parse(key, malformed);
  return malformed ? json::string(key) : value;
}

class json_reader {
 public:
  explicit json_reader(bool null_clears) : null_clears_(null_clears) {}

  status read_message(const json::value& value, proto::Message& message, const json_place& place) const {
    const auto& type = *message.GetDescriptor();
    const auto& layout = detail::layout_of(type);
    if (layout.field_mask)
      return read_list(value, message, layout.fields[0], place);
    if (!value.is_object())
      return mismatch(place, "an object", value);
    std::map<const proto::OneofDescriptor*, std::string_view> chosen;
    for (const auto& member : value.get_object()) {
      const json_place here{&place, member.key()};
      const auto* field = VITRINE_TRY(find_field(type, here));
      if (member.value().is_null()) {
        if (null_clears_)
          message.GetReflection()->ClearField(&message, field);
        continue;
      }
      if (const auto* oneof = field->real_containing_oneof();
          oneof && !chosen.emplace(oneof, here.name).second)
        return fail(errc::invalid, fmt::format("{} cannot be set with \"{}\"", here.subject(), chosen[oneof]),
                    "Set only one of them");
      VITRINE_TRY(read_field(member.value(), message, layout.fields[field->index()], here));
    }
    return {};
  }

 private:
  status read_field(const json::value& value, proto::Message& message, const field_layout& layout,
                    const json_place& place) const {
    if (layout.keyed)
      return read_entries(value, message, layout, place);
    if (layout.field->is_repeated())
      return read_list(value, message, layout, place);
    return read_value(value, message, layout, place);
  }

  status read_list(const json::value& value, proto::Message& message, const field_layout& layout,
                   const json_place& place) const {
    if (!value.is_array())
      return mismatch(place, "a list", value, "Put it in [ ]");
    message.GetReflection()->ClearField(&message, layout.field);
    std::size_t index = 0;
    for (const auto& element : value.get_array())
      VITRINE_TRY(read_value(element, message, layout, {.parent = &place, .index = index++}));
    return {};
  }

  /// Merges an object into a map or `pairs`, and leaves the entries sorted by key.
  status read_entries(const json::value& value, proto::Message& message, const field_layout& layout,
                      const json_place& place) const {
    if (!value.is_object())
      return mismatch(place, "an object", value);
    const auto& reflection = *message.GetReflection();
    const auto& parts = detail::layout_of(*layout.field->message_type()).fields;
    const auto* prototype = reflection.GetMessageFactory()->GetPrototype(layout.field->message_type());
    std::map<std::string, std::unique_ptr<proto::Message>> entries;
    while (reflection.FieldSize(message, layout.field) > 0) {
      std::unique_ptr<proto::Message> entry(reflection.ReleaseLast(&message, layout.field));
      auto key = detail::entry_key(*entry);
      entries.emplace(std::move(key), std::move(entry));
    }
    for (const auto& member : value.get_object()) {
      const json_place here{&place, member.key()};
      if (member.value().is_null()) {
        if (null_clears_)
          entries.erase(member.key());
        continue;
      }
      auto& entry = entries[member.key()];
      if (!entry)
        entry.reset(prototype->New());
      VITRINE_TRY(read_value(typed_key(member.key(), *parts[0].field), *entry, parts[0], here));
      VITRINE_TRY(read_field(member.value(), *entry, parts[1], here));
    }
    for (auto& [key, entry] : entries)
      reflection.AddAllocatedMessage(&message, layout.field, entry.release());
    return {};
  }

  result<std::string> read_held(const json::value& value, const proto::Message& message,
                                const field_layout& layout, const json_place& place) const {
    const std::unique_ptr<proto::Message> held(layout.held->New());
    if (!layout.field->is_repeated() &&
        !held->ParseFromString(message.GetReflection()->GetString(message, layout.field)))
      return fail(errc::corrupt, place.subject() + " holds damaged bytes");
    VITRINE_TRY(read_message(value, *held, place));
    return held->SerializeAsString();
  }

  /// Sets a singular field, or adds to a list.
  status read_value(const json::value& value, proto::Message& message, const field_layout& layout,
                    const json_place& place) const {
    using reflect = proto::Reflection;
    const auto* field = layout.field;
    const auto& reflection = *message.GetReflection();
    const auto store = [&](auto set, auto add, auto read) -> status {
      (reflection.*(field->is_repeated() ? add : set))(&message, field, VITRINE_TRY(std::move(read)));
      return {};
    };
    switch (field->cpp_type()) {
      case FieldDescriptor::CPPTYPE_MESSAGE:
        return read_message(value,
                            field->is_repeated() ? *reflection.AddMessage(&message, field)
                                                 : *reflection.MutableMessage(&message, field),
                            place);
      case FieldDescriptor::CPPTYPE_STRING:
        return store(
            &reflect::SetString, &reflect::AddString,
            layout.held ? read_held(value, message, layout, place) : read_text(value, *field, place));
      case FieldDescriptor::CPPTYPE_INT64:
        return store(&reflect::SetInt64, &reflect::AddInt64,
                     layout.time ? read_time(value, place) : read_integer<std::int64_t>(value, place));
      case FieldDescriptor::CPPTYPE_INT32:
        return store(&reflect::SetInt32, &reflect::AddInt32, read_integer<std::int32_t>(value, place));
      case FieldDescriptor::CPPTYPE_UINT32:
        return store(&reflect::SetUInt32, &reflect::AddUInt32, read_integer<std::uint32_t>(value, place));
      case FieldDescriptor::CPPTYPE_UINT64:
        return store(&reflect::SetUInt64, &reflect::AddUInt64, read_integer<std::uint64_t>(value, place));
      case FieldDescriptor::CPPTYPE_FLOAT:
        return store(&reflect::SetFloat, &reflect::AddFloat, read_real<float>(value, place));
      case FieldDescriptor::CPPTYPE_DOUBLE:
        return store(&reflect::SetDouble, &reflect::AddDouble, read_real<double>(value, place));
      case FieldDescriptor::CPPTYPE_BOOL:
        return store(&reflect::SetBool, &reflect::AddBool, read_bool(value, place));
      case FieldDescriptor::CPPTYPE_ENUM:
        return store(&reflect::SetEnumValue, &reflect::AddEnumValue,
                     read_enum(value, *field->enum_type(), place));
    }
    return {};
  }

  bool null_clears_;
};

/// The members that well-formed JSON spells out: one for each colon outside a string.
std::size_t members_written(std::string_view text) {
  std::size_t count = 0;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '\\')
      ++at;
    else if (text[at] == '"')
      quoted = !quoted;
    else if (text[at] == ':' && !quoted)
      ++count;
  }
  return count;
}

/// Fewer than were written if an object repeats a name, since Boost.JSON silently keeps one of them.
std::size_t members_kept(const json::value& value) {
  std::size_t count = 0;
  if (const auto* object = value.if_object()) {
    for (const auto& member : *object)
      count += 1 + members_kept(member.value());
  } else if (const auto* list = value.if_array()) {
    for (const auto& element : *list)
      count += members_kept(element);
  }
  return count;
}

result<json::value> parse_document(std::string_view text) {
  json::parse_options options;
  options.max_depth = max_json_depth;
  json::parser parser({}, options);
  json::error_code failure;
  const auto used = parser.write(text, failure);
  if (failure == json::error::too_deep)
    return fail(errc::invalid, fmt::format("The JSON is nested more than {} deep", max_json_depth));
  if (failure)
    return fail(errc::invalid, fmt::format("The JSON is malformed near byte {}: {}", used, failure.message()),
                "Send one JSON object, in UTF-8");
  auto document = parser.release();
  if (members_kept(document) != members_written(text))
    return fail(errc::invalid, "An object in the JSON has the same name twice", "Give each field once");
  return document;
}

}  // namespace

status from_json(std::string_view json, proto::Message& message) {
  return json_reader(/*null_clears=*/false).read_message(VITRINE_TRY(parse_document(json)), message, {});
}

status patch_from_json(std::string_view json, proto::Message& message) {
  return json_reader(/*null_clears=*/true).read_message(VITRINE_TRY(parse_document(json)), message, {});
}

result<std::vector<std::string>> json_paths(std::string_view json, const proto::Descriptor& type) {
  const auto document = VITRINE_TRY(parse_document(json));
  const json_place root;
  if (!document.is_object())
    return mismatch(root, "an object", document);
  std::vector<std::string> paths;
  for (const auto& member : document.get_object()) {
    const auto* field = VITRINE_TRY(find_field(type, {&root, member.key()}));
    if (detail::layout_of(type).fields[field->index()].keyed && member.value().is_object()) {
      for (const auto& entry : member.value().get_object())
        paths.push_back(field->name() + "." + std::string(entry.key()));
    } else {
      paths.push_back(field->name());
    }
  }
  return paths;
}

}  // namespace vitrine
