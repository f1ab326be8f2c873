#include <deque>

#include <fmt/format.h>

#include "actors/catalog/values/fields.hpp"
#include "actors/feeds/rows/converter.hpp"
#include "actors/feeds/rows/rows.hpp"
#include "actors/feeds/rows/spelled.hpp"

namespace vitrine::feeds {
namespace {

/// Takes a product apart into the row that a file would have given.
class product_draft {
 public:
  explicit product_draft(const row_settings& settings) : settings_(settings) {}

  const draft& row() const { return row_; }

  /// `serialised` must outlive the row.
  status add_all(std::string_view serialised) {
    for (std::uint32_t group = 0; !serialised.empty(); ++group) {
      const auto value = wire::take_field(serialised);
      const auto& field = product_schema()[value.number];
      const target whole{.field = static_cast<std::uint8_t>(value.number)};
      if (value.number == attribute_input) {
        const auto name = wire::find_field(value.bytes, pb::Attribute::kNameFieldNumber).bytes;
        const auto to = attribute_target(name);
        if (to.label.empty() || name.size() > max_attribute_name_bytes)
          return fail(errc::invalid,
                      fmt::format("The attribute name {} is empty or too long", in_quotes(name)),
                      fmt::format("Use 1 to {} bytes", max_attribute_name_bytes));
        VITRINE_TRY(
            add_text(to, wire::find_field(value.bytes, pb::Attribute::kValueFieldNumber).bytes, group));
      } else if (field.kind == value_kind::structure) {
        for (auto parts = value.bytes; !parts.empty();) {
          const auto part = wire::take_field(parts);
          auto to = whole;
          to.part = part.number;
          VITRINE_TRY(add_value(to, field.parts[part.number - 1], part, group));
        }
      } else {
        VITRINE_TRY(add_value(whole, field, value, group));
      }
    }
    return {};
  }

 private:
  status add_value(target to, const field_spec& spec, const wire::field& value, std::uint32_t group) {
    std::string scratch;
    if (spec.kind != value_kind::money)
      return add_text(to, row_.keep(std::string(spell_value(spec, value, scratch))), group);
    if (trim(wire::find_field(value.bytes, pb::Money::kAmountFieldNumber).bytes).empty())
      return fail(errc::invalid, fmt::format("`{}` has no amount", path_of(to)),
                  R"(Write it like {"amount": "9.50", "currency": "EUR"})");
    to.flags = as_decimal;
    for (const auto& side : spec.parts) {
      to.leaf = side.number;
      VITRINE_TRY(add_text(to, wire::find_field(value.bytes, side.number).bytes, group));
    }
    return {};
  }

  status add_text(const target& to, std::string_view text, std::uint32_t group) {
    if (settings_.may_write && to.field != pb::Product::kIdFieldNumber && !settings_.may_write(path_of(to)))
      return fail(errc::forbidden, fmt::format("This feed may not write {}", in_quotes(path_of(to))),
                  "Leave it out, or have it added to the feed's `fields`");
    row_.add(targets_.emplace_back(to), text, group);
    return {};
  }

  const row_settings& settings_;
  std::deque<target> targets_;
  draft row_;
};

}  // namespace

result<std::vector<pb::Issue>> normalise_product(pb::Product& product, const row_settings& settings) {
  const auto too_large = [] {
    return fail(errc::too_large, "The product takes over 1 MiB", "Shorten its values");
  };
  if (!product.id().empty()) {
    VITRINE_TRY(catalog::check_product_id(product.id()));
    if (trim(product.id()) != product.id())
      return fail(errc::invalid, "The id starts or ends with a space", "Remove it");
  }
  product.DiscardUnknownFields();
  const auto serialised = product.SerializeAsString();
  if (serialised.size() > max_product_bytes)
    return too_large();
  product_draft parts(settings);
  VITRINE_TRY(parts.add_all(serialised));
  packer packing;
  converter converting(settings);
  const auto& converted = converting.convert(product.id(), packing.pack(parts.row()));
  if (const auto* loss = converting.first_loss()) {
    // A message is the cause, then one sentence of cure.
    const std::string_view message = loss->message();
    const auto cure = message.rfind(". ");
    return fail(errc::invalid, fmt::format("`{}` is refused: {}", loss->field(), message.substr(0, cure)),
                std::string(message.substr(cure + 2, message.size() - cure - 3)));
  }
  if (converted.product.size() > max_product_bytes)
    return too_large();
  if (!product.ParseFromString(converted.product))
    return fail(errc::invalid, "The product holds text that is not UTF-8", "Encode it as UTF-8");
  return converted.issues;
}

}  // namespace vitrine::feeds
