#include <utility>

#include "actors/feeds/export/format_writer.hpp"
#include "actors/feeds/rows/spelled.hpp"
#include "messages/json.hpp"

namespace vitrine::feeds {
namespace {

/// Writes the shape that `from_json` reads, without asking each of a product's fields whether it is set.
class jsonl_writer final : public format_writer {
 public:
  void add(std::string_view serialised, std::string& out) override {
    add_object(schema_.subspan(1), serialised, out);
    out += '\n';
  }

 private:
  /// `fields` starts at number 1.
  void add_object(std::span<const field_spec> fields, std::string_view message, std::string& out) {
    out += '{';
    for (bool is_first = true; !message.empty();) {
      const auto value = wire::take_field(message);
      if (value.number > std::ssize(fields))
        continue;
      const auto& spec = fields[value.number - 1];
      out.append(std::exchange(is_first, false) ? "\"" : ",\"").append(spec.name).append("\":");
      if (spec.repeated)
        add_repeats(spec, value, message, out);
      else
        add_value(spec, value, out);
    }
    out += '}';
  }

  /// Writes `first`, and takes the repeats that follow it off `message`.
  void add_repeats(const field_spec& spec, const wire::field& first, std::string_view& message,
                   std::string& out) {
    const bool is_pairs = spec.number == pb::Product::kAttributesFieldNumber;
    out += is_pairs ? '{' : '[';
    auto ahead = message;
    for (auto value = first; value.number == spec.number; value = wire::take_field(ahead)) {
      message = ahead;
      if (is_pairs) {
        append_json_string(wire::find_field(value.bytes, pb::Attribute::kNameFieldNumber).bytes, out);
        out += ':';
        append_json_string(wire::find_field(value.bytes, pb::Attribute::kValueFieldNumber).bytes, out);
      } else {
        add_value(spec, value, out);
      }
      out += ',';
    }
    out.back() = is_pairs ? '}' : ']';
  }

  void add_value(const field_spec& spec, const wire::field& value, std::string& out) {
    if (!spec.parts.empty())
      add_object(spec.parts, value.bytes, out);
    else if (spec.kind == value_kind::flag)
      out += value.value != 0 ? "true" : "false";
    else if (spec.kind == value_kind::count)
      out += spell_value(spec, value, scratch_);
    else
      append_json_string(spell_value(spec, value, scratch_), out);
  }

  std::span<const field_spec> schema_ = product_schema();
  std::string scratch_;
};

}  // namespace

std::unique_ptr<format_writer> make_jsonl_writer() {
  return std::make_unique<jsonl_writer>();
}

}  // namespace vitrine::feeds
