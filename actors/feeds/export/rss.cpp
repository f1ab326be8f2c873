#include <fmt/format.h>

#include "actors/catalog/values/fields.hpp"
#include "actors/feeds/export/format_writer.hpp"
#include "actors/feeds/rows/spelled.hpp"
#include "actors/feeds/rows/spelling.hpp"

namespace vitrine::feeds {
namespace {

void append_xml_text(std::string_view text, std::string& out) {
  if (!is_clean(text)) [[unlikely]] {
    if (const auto cleaned = clean_text(text).text; cleaned != text)
      return append_xml_text(cleaned, out);
  }
  std::size_t copied = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (c != '&' && (c | 2) != '>') [[likely]]
      continue;
    out.append(text.substr(copied, at - copied)).append(c == '&' ? "&amp;" : c == '<' ? "&lt;" : "&gt;");
    copied = at + 1;
  }
  out += text.substr(copied);
}

/// Each byte that an XML name might not hold becomes _xHH_, and so does the underscore of a literal "_x".
void append_xml_name(std::string_view name, std::string& out) {
  for (std::size_t at = 0; at < name.size(); ++at) {
    const char c = name[at];
    if (is_letter(c) || is_digit(c) || c == '-' || (c == '_' && !name.substr(at).starts_with("_x")))
      out += c;
    else
      out += fmt::format("_x{:02X}_", static_cast<unsigned char>(c));
  }
}

class rss_writer final : public format_writer {
 public:
  void begin(std::string_view catalog, std::string& out) override {
    out +=
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
        "<rss version=\"2.0\" xmlns:g=\"http://base.google.com/ns/1.0\" "
        "xmlns:c=\"http://base.google.com/cns/1.0\">\n<channel>\n<title>";
    append_xml_text(catalog, out);
    out += "</title>\n<description>Products</description>\n";
  }

  void add(std::string_view serialised, std::string& out) override {
    out += "<item>";
    while (!serialised.empty()) {
      const auto value = wire::take_field(serialised);
      const bool is_rss_element = value.number == pb::Product::kTitleFieldNumber ||
                                  value.number == pb::Product::kDescriptionFieldNumber ||
                                  value.number == pb::Product::kLinkFieldNumber;
      if (value.number == pb::Product::kAttributesFieldNumber)
        add_attribute(value.bytes, out);
      else
        add_element(is_rss_element ? "" : "g:", schema_[value.number], value, out);
    }
    out += "</item>\n";
  }

  void end(std::string& out) override { out += "</channel>\n</rss>\n"; }

 private:
  void add_element(std::string_view prefix, const field_spec& spec, const wire::field& value,
                   std::string& out) {
    out.append("<").append(prefix).append(spec.name) += '>';
    if (spec.kind == value_kind::structure) {
      for (auto parts = value.bytes; !parts.empty();)
        if (const auto part = wire::take_field(parts); part.number <= std::ssize(spec.parts))
          add_element("g:", spec.parts[part.number - 1], part, out);
    } else {
      append_xml_text(spell_value(spec, value, scratch_), out);
    }
    out.append("</").append(prefix).append(spec.name) += '>';
  }

  void add_attribute(std::string_view pair, std::string& out) {
    scratch_.assign("c:").append(catalog::attribute_prefix);
    append_xml_name(wire::find_field(pair, pb::Attribute::kNameFieldNumber).bytes, scratch_);
    out.append("<").append(scratch_) += '>';
    append_xml_text(wire::find_field(pair, pb::Attribute::kValueFieldNumber).bytes, out);
    out.append("</").append(scratch_) += '>';
  }

  std::span<const field_spec> schema_ = product_schema();
  std::string scratch_;
};

}  // namespace

std::unique_ptr<format_writer> make_rss_writer() {
  return std::make_unique<rss_writer>();
}

}  // namespace vitrine::feeds
