#include <algorithm>
#include <utility>
#include <vector>

#include "actors/catalog/values/fields.hpp"
#include "actors/feeds/export/format_writer.hpp"
#include "actors/feeds/rows/dialects.hpp"
#include "actors/feeds/rows/lists.hpp"
#include "actors/feeds/rows/spelled.hpp"

namespace vitrine::feeds {
namespace {

/// Semicolons, tabs and bars are quoted too: where they separate cells, what follows could start a formula.
bool needs_quotes(std::string_view text) {
  // Without an early exit the loop is vectorised.
  unsigned char found = 0;
  for (const unsigned char c : text)
    found |= static_cast<unsigned char>((c < ' ') | (c == '"') | (c == ',') | (c == ';') | (c == '|'));
  return found != 0;
}

class csv_writer final : public format_writer {
 public:
  explicit csv_writer(const export_columns& columns)
      : attributes_(columns.attributes().begin(), columns.attributes().end()),
        has_marker_(columns.has_formula()) {
    for (const auto& field : product_schema())
      if (columns.has_field(field.number))
        fields_.push_back(&field);
  }

  void begin(std::string_view /*catalog*/, std::string& out) override {
    for (const auto* field : fields_) {
      out += field->name;
      if (field->kind == value_kind::structure) {
        for (const auto& part : field->parts)
          out.append(part.number == 1 ? "(" : ":").append(part.name);
        out += ')';
      }
      out += ',';
    }
    for (const auto& name : attributes_)
      add_cell(std::string(catalog::attribute_prefix) + name, out);
    if (has_marker_)
      add_cell(apostrophe_marker, out);
    out.back() = '\n';
  }

  void add(std::string_view serialised, std::string& out) override {
    auto value = wire::take_field(serialised);
    const auto skip_to = [&](int number) {
      while (value.number != 0 && value.number < number)
        value = wire::take_field(serialised);
    };
    for (const auto* field : fields_) {
      skip_to(field->number);
      if (value.number == field->number && !field->repeated && field->kind != value_kind::structure) {
        add_cell(spell_value(*field, value, scratch_), out);
        continue;
      }
      for (cell_.clear(); value.number == field->number; value = wire::take_field(serialised))
        add_repeat(*field, value.bytes);
      add_cell(cell_, out);
    }
    skip_to(pb::Product::kAttributesFieldNumber);
    texts_.assign(attributes_.size(), {});
    for (; value.number == pb::Product::kAttributesFieldNumber; value = wire::take_field(serialised)) {
      const auto name = wire::find_field(value.bytes, pb::Attribute::kNameFieldNumber).bytes;
      const auto column = std::ranges::lower_bound(attributes_, name);
      if (column != attributes_.end() && *column == name)
        texts_[column - attributes_.begin()] =
            wire::find_field(value.bytes, pb::Attribute::kValueFieldNumber).bytes;
    }
    for (const auto text : texts_)
      add_cell(text, out);
    if (has_marker_)
      out += ',';
    out.back() = '\n';
  }

 private:
  void add_repeat(const field_spec& field, std::string_view bytes) {
    if (!cell_.empty())
      cell_ += ',';
    if (field.kind == value_kind::link) {
      cell_ += bytes;
    } else if (field.kind == value_kind::structure) {
      int written = 1;
      while (!bytes.empty()) {
        const auto part = wire::take_field(bytes);
        if (part.number > std::ssize(field.parts))
          break;
        cell_.append(part.number - std::exchange(written, part.number), ':');
        append_list_piece(spell_value(field.parts[part.number - 1], part, scratch_), cell_);
      }
      // A colon is what tells a repeat from a comma within the one before.
      if (written == 1)
        cell_ += ':';
    } else {
      append_list_piece(bytes, cell_);
    }
  }

  /// Appends a cell and a comma.
  void add_cell(std::string_view text, std::string& out) const {
    const bool is_quoted = needs_quotes(text);
    if (is_quoted)
      out += '"';
    if (starts_formula(text) || (has_marker_ && text.starts_with('\'')))
      out += '\'';
    for (auto quote = is_quoted ? text.find('"') : std::string_view::npos; quote != std::string_view::npos;
         quote = text.find('"')) {
      out.append(text.substr(0, quote + 1)) += '"';
      text.remove_prefix(quote + 1);
    }
    out.append(text).append(is_quoted ? "\"," : ",");
  }

  std::vector<const field_spec*> fields_;
  std::vector<std::string> attributes_;
  bool has_marker_;
  std::string cell_;
  std::string scratch_;
  std::vector<std::string_view> texts_;
};

}  // namespace

std::unique_ptr<format_writer> make_csv_writer(const export_columns& columns) {
  return std::make_unique<csv_writer>(columns);
}

}  // namespace vitrine::feeds
