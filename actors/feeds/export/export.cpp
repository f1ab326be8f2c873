#include "actors/feeds/export/export.hpp"

#include "actors/feeds/export/format_writer.hpp"
#include "actors/feeds/rows/schema.hpp"
#include "actors/feeds/rows/wire.hpp"

namespace vitrine::feeds {
namespace {

std::unique_ptr<format_writer> make_format_writer(export_format format, const export_columns& columns) {
  if (format == export_format::csv)
    return make_csv_writer(columns);
  return format == export_format::rss ? make_rss_writer() : make_jsonl_writer();
}

}  // namespace

void export_columns::add(const pb::Product& product) {
  product.SerializeToString(&serialised_);
  const auto schema = product_schema();
  for (std::string_view rest = serialised_; !rest.empty();) {
    const auto value = wire::take_field(rest);
    if (value.number >= pb::Product::kAttributesFieldNumber || schema[value.number].name.empty())
      continue;
    fields_.set(value.number);
    // The cell of a structure starts with its first part.
    const auto kind = schema[value.number].kind;
    if (kind == value_kind::text || kind == value_kind::structure)
      has_formula_ |=
          starts_formula(kind == value_kind::text ? value.bytes : wire::find_field(value.bytes, 1).bytes);
  }
  for (const auto& attribute : product.attributes()) {
    attributes_.insert(attribute.name());
    has_formula_ |= starts_formula(attribute.value());
  }
}

product_writer::product_writer(export_format format, const export_columns& columns)
    : format_(make_format_writer(format, columns)) {}

product_writer::product_writer(product_writer&& other) noexcept = default;

product_writer& product_writer::operator=(product_writer&& other) noexcept = default;

product_writer::~product_writer() = default;

void product_writer::begin(std::string_view catalog, std::string& out) {
  format_->begin(catalog, out);
}

void product_writer::add(const pb::Product& product, std::string& out) {
  // A later version's fields have no name here.
  if (!product.GetReflection()->GetUnknownFields(product).empty()) {
    auto known = product;
    known.DiscardUnknownFields();
    return add(known, out);
  }
  product.SerializeToString(&serialised_);
  format_->add(serialised_, out);
}

void product_writer::end(std::string& out) {
  format_->end(out);
}

}  // namespace vitrine::feeds
