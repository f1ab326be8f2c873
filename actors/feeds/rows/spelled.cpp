#include "actors/feeds/rows/spelled.hpp"

#include "actors/catalog/values/money.hpp"
#include "messages/time.hpp"

namespace vitrine::feeds {
namespace {

std::string spell_date(std::uint64_t micros) {
  return micros == 0 ? "" : to_rfc3339(from_micros(static_cast<std::int64_t>(micros)));
}

}  // namespace

std::string_view spell_value(const field_spec& spec, const wire::field& value, std::string& scratch) {
  switch (spec.kind) {
    case value_kind::flag:
      return value.value != 0 ? "yes" : "no";
    case value_kind::count:
      return scratch = std::to_string(value.value);
    case value_kind::date:
      return scratch = spell_date(value.value);
    case value_kind::period:
      return scratch = spell_date(wire::find_field(value.bytes, pb::Period::kStartFieldNumber).value) + '/' +
                       spell_date(wire::find_field(value.bytes, pb::Period::kEndFieldNumber).value);
    case value_kind::money: {
      const auto currency = wire::find_field(value.bytes, pb::Money::kCurrencyFieldNumber).bytes;
      scratch = wire::find_field(value.bytes, pb::Money::kAmountFieldNumber).bytes;
      // With three decimals it could be read as thousands.
      if (scratch.size() > 4 && scratch[scratch.size() - 4] == '.' && catalog::currency_places(currency) != 3)
        scratch += '0';
      return scratch.append(" ").append(currency);
    }
    default:
      return value.bytes;
  }
}

}  // namespace vitrine::feeds
