#include "actors/feeds/rows/converter.hpp"

#include <algorithm>
#include <bit>

#include <fmt/format.h>
#include <xxhash.h>

#include "actors/catalog/values/fields.hpp"
#include "actors/feeds/rows/gtin.hpp"
#include "actors/feeds/rows/links.hpp"
#include "actors/feeds/rows/lists.hpp"
#include "actors/feeds/rows/wire.hpp"

namespace vitrine::feeds {
namespace {

using pb::Product;

/// Raise this whenever a packed row would convert differently, so that unchanged rows are converted again.
constexpr int converter_version = 1;

constexpr std::string_view more_product_types = "additional_product_type";

/// Whether a spreadsheet has rounded a long number, as in 1.23457E+12.
bool is_rounded_number(std::string_view id) {
  return id.size() > 5 && is_digit(id[0]) && (id[1] == '.' || id[1] == ',') &&
         id.substr(id.size() - 4).starts_with("E+");
}

}  // namespace

std::uint64_t conversion_seed(const row_settings& settings) {
  const auto& feed = settings.feed;
  const auto all =
      fmt::format("{}|{}|{}|{}|{}|{}", converter_version, settings.currency, feed.decimal_mark(),
                  feed.time_zone(), feed.date_order(), converter::permissions_of(settings).to_string());
  return XXH3_64bits(all.data(), all.size());
}

converter::permissions converter::permissions_of(const row_settings& settings) {
  if (!settings.may_write)
    return permissions().set();
  permissions allowed;
  for (const auto& field : product_schema())
    if (field.number != 0)
      allowed[field.number] = field.number == attribute_input || settings.may_write(field.name);
  allowed[0] = settings.may_write(fmt::format("{}{}", catalog::attribute_prefix, more_product_types));
  return allowed;
}

converter::converter(const row_settings& settings)
    : allowed_(permissions_of(settings)), writer_(settings, row_.issues) {}

const converted_row& converter::convert(std::string_view id, std::string_view cells) {
  for (const auto& value : values_)
    by_field_[value.field] = {};
  unpack(cells, values_);
  index_values();
  first_image_ = {};
  more_images_.clear();
  first_gtin_.clear();
  more_gtins_.clear();
  attributes_.clear();
  const auto currency = by_field_[currency_input];
  writer_.start(currency.empty() ? std::string_view{} : currency.front().text);
  if (is_rounded_number(id))
    writer_.doubt(
        schema_[Product::kIdFieldNumber],
        flawed("rounded_id", id, "looks rounded by a spreadsheet. Format the column as text.").value());
  settle_prices();

  row_.product.clear();
  if (!id.empty())
    wire::put_bytes(Product::kIdFieldNumber, id, row_.product);
  for (int word = 0; word < std::ssize(expected_); ++word) {
    while (expected_[word] != 0) {
      const int number = word * 64 + std::countr_zero(expected_[word]);
      expected_[word] &= expected_[word] - 1;
      if (allowed_[number])
        write_field(schema_[number], by_field_[number]);
    }
  }
  return row_;
}

const pb::Issue* converter::first_loss() const {
  const auto index = writer_.first_loss();
  return index ? &row_.issues[*index] : nullptr;
}

void converter::index_values() {
  std::erase_if(values_, [](const packed_value& value) { return value.field >= converted_inputs; });
  for (const auto& value : values_) {
    auto& same = by_field_[value.field];
    same = {same.empty() ? &value : same.data(), same.size() + 1};
    if (value.field <= attribute_input)
      expect(value.field);
  }
  if (!by_field_[stock_input].empty())
    expect(Product::kAvailabilityFieldNumber);
}

void converter::expect(int field) {
  expected_[field / 64] |= std::uint64_t{1} << (field % 64);
}

value_text converter::single(const field_spec& field, values given) {
  value_text text;
  bool is_reported = false;
  for (const auto& value : given) {
    text.add(value);
    if (!is_reported && text.leaves[value.leaf].data() != value.text.data() &&
        text.leaves[value.leaf] != value.text) {
      writer_.doubt(field, flawed("repeated_value", value.text,
                                  "is a second value for the field, and the first is used. Give only one.")
                               .value());
      is_reported = true;
    }
  }
  return text;
}

void converter::settle_prices() {
  const auto& regular = schema_[Product::kPriceFieldNumber];
  const auto& sale = schema_[Product::kSalePriceFieldNumber];
  const auto& window = schema_[Product::kSalePriceEffectiveDateFieldNumber];
  price_ = writer_.read_money(regular, single(regular, by_field_[regular.number]));
  sale_price_ = writer_.read_money(sale, single(sale, by_field_[sale.number]));
  sale_period_ = {};
  if (price_ && sale_price_) {
    const auto ignore_sale = [&](std::string_view code, std::string_view why) {
      writer_.lose(
          sale,
          {code, fmt::format("The sale price, {} {}, cannot be used: it is {} the price, {} {}. Correct it "
                             "or leave it out.",
                             sale_price_->amount(), sale_price_->currency(), why, price_->amount(),
                             price_->currency())});
      sale_price_.reset();
    };
    if (sale_price_->currency() != price_->currency())
      ignore_sale("sale_currency_differs", "not in the currency of");
    else if (catalog::judge_sale(sale_price_->amount(), price_->amount()) ==
             catalog::sale_standing::implausible)
      ignore_sale("sale_price_too_low", "under 5% of");
  }
  if (price_ && !sale_price_ && !by_field_[compare_at_input].empty())
    apply_compare_at_price();
  if (const auto given = by_field_[window.number]; !given.empty()) {
    const auto dates = writer_.read_dates(window, single(window, given));
    sale_period_ = dates.value_or(period{});
    // Without its dates the sale would never end.
    if (!dates)
      sale_price_.reset();
  }
}

void converter::apply_compare_at_price() {
  const auto& sale = schema_[Product::kSalePriceFieldNumber];
  const auto regular = writer_.read_money(sale, single(sale, by_field_[compare_at_input]));
  if (!regular || regular->currency() != price_->currency() || !allowed_[sale.number])
    return;
  const auto standing = catalog::judge_sale(price_->amount(), regular->amount());
  if (standing == catalog::sale_standing::lower) {
    sale_price_ = std::exchange(price_, regular);
    expect(sale.number);
  } else if (standing == catalog::sale_standing::implausible) {
    writer_.lose(
        sale, {"sale_price_too_low",
               fmt::format("The compare-at price, {}, is ignored: the price, {}, is under 5% of it. Correct "
                           "one of them.",
                           regular->amount(), price_->amount())});
  }
}

void converter::write_field(const field_spec& field, values given) {
  auto& out = row_.product;
  switch (field.number) {
    case Product::kPriceFieldNumber:
    case Product::kSalePriceFieldNumber:
      if (const auto& value = field.number == Product::kPriceFieldNumber ? price_ : sale_price_)
        put_price(field.number, *value, out);
      return;
    case Product::kSalePriceEffectiveDateFieldNumber:
      return value_writer::put_period(field.number, sale_period_, out);
    case Product::kAvailabilityFieldNumber:
      return write_availability(field, given);
    case Product::kImageLinkFieldNumber:
    case Product::kAdditionalImageLinkFieldNumber:
      return write_images(field, given);
    case Product::kGtinFieldNumber:
    case Product::kAdditionalGtinFieldNumber:
      return write_gtins(field, given);
    case Product::kAttributesFieldNumber:
      return write_attributes(field, given);
    case Product::kProductTypeFieldNumber:
      // Google takes several. The first is the one that counts.
      for (auto value : allowed_[0] ? given.subspan(1) : values{}) {
        value.label = more_product_types;
        attributes_.push_back(value);
        expect(attribute_input);
      }
      given = given.first(1);
      break;
    default:
      break;
  }
  if (field.kind == value_kind::structure)
    writer_.write_structures(field, given, out);
  else if (field.repeated)
    write_list(field, given);
  else
    writer_.write(field, field, single(field, given), out);
}

void converter::write_list(const field_spec& field, values given) {
  for (const auto& value : given) {
    const auto write = [&](std::string_view text) {
      writer_.write(field, field, {{text}, value.flags}, row_.product);
    };
    if (field.kind == value_kind::link) {
      for (auto rest = value.text; !rest.empty();)
        write(take_link(rest));
    } else if ((value.flags & as_list) != 0 || field.kind == value_kind::word) {
      for (list_reader list(value.text, ","); !list.done();)
        write(list.take_value());
    } else {
      write(value.text);
    }
  }
}

void converter::write_availability(const field_spec& field, values given) {
  const bool is_stock = given.empty();
  const auto text = single(field, is_stock ? by_field_[stock_input] : given).whole();
  auto in_stock = is_stock ? is_positive_count(text) : std::nullopt;
  auto value = in_stock ? std::nullopt : read_word(field.words, text);
  if (!value && !in_stock)
    in_stock = read_flag(text);
  if (in_stock)
    value = *in_stock ? "in_stock" : "out_of_stock";
  if (!value) {
    // Leaving it out would count as in stock.
    const auto cure = is_stock ? "a count, or yes or no" : list_words(field.words);
    writer_.lose(field,
                 flawed("invalid_availability", text,
                        fmt::format("is not understood, so it cannot count as in stock. Write {}.", cure))
                     .value());
  } else if (in_stock && !is_stock) {
    writer_.doubt(field,
                  flawed("unusual_availability", text,
                         fmt::format("is taken to mean {}. Write {}.", *value, list_words(field.words)))
                      .value());
  }
  wire::put_bytes(field.number, value.value_or("out_of_stock"), row_.product);
}

/// The first image is `image_link`, and any more in that column go before the additional ones.
void converter::write_images(const field_spec& field, values given) {
  if (field.repeated) {
    for (const auto image : more_images_)
      writer_.write(field, field, {{image}}, row_.product);
    return write_list(field, given);
  }
  for (const auto& value : given) {
    for (auto rest = value.text; !rest.empty();) {
      const auto image = take_link(rest);
      if (first_image_.empty()) {
        first_image_ = image;
      } else if (image != first_image_) {
        more_images_.push_back(image);
        expect(Product::kAdditionalImageLinkFieldNumber);
      }
    }
  }
  writer_.write(field, field, {{first_image_}}, row_.product);
}

/// The first valid GTIN is `gtin`, and any others go before the additional ones.
void converter::write_gtins(const field_spec& field, values given) {
  constexpr std::size_t max_gtins = 1000;
  for (const auto& value : given) {
    // The comma of "4,00638E+12" separates nothing.
    for (list_reader list(value.text, value.text.find("E+") == std::string_view::npos ? ",;" : "");
         !list.done();) {
      const auto text = list.take_value();
      if (text.empty())
        continue;
      auto read = more_gtins_.size() < max_gtins
                      ? read_gtin(text)
                      : flawed("invalid_gtin", text,
                               fmt::format("is past the limit of {} GTINs. Give fewer.", max_gtins));
      if (!read) {
        writer_.lose(field, std::move(read.error()));
        continue;
      }
      if (read->lost_zero)
        writer_.doubt(field, flawed("gtin_lost_zero", text,
                                    "lost its leading zero, which is restored. Format the column as text.")
                                 .value());
      if (!field.repeated && first_gtin_.empty())
        first_gtin_ = read->digits;
      else if (read->digits != first_gtin_ &&
               std::ranges::find(more_gtins_, read->digits) == more_gtins_.end())
        more_gtins_.push_back(std::move(read->digits));
    }
  }
  if (field.repeated) {
    for (const auto& digits : more_gtins_)
      wire::put_bytes(field.number, digits, row_.product);
  } else if (!first_gtin_.empty()) {
    wire::put_bytes(field.number, first_gtin_, row_.product);
    if (!more_gtins_.empty())
      expect(Product::kAdditionalGtinFieldNumber);
  }
}

/// Values of one name are joined by commas.
void converter::write_attributes(const field_spec& field, values given) {
  attributes_.insert(attributes_.end(), given.begin(), given.end());
  // The texts lie in one buffer, so their addresses keep repeats in order.
  std::ranges::sort(attributes_, {},
                    [](const packed_value& value) { return std::pair(value.label, value.text.data()); });
  for (auto next = attributes_.begin(); next != attributes_.end();) {
    const auto name = next->label;
    joined_.clear();
    for (; next != attributes_.end() && next->label == name; ++next)
      if (const auto text = writer_.plain_text(field, next->text, next->flags); !text.empty())
        joined_.append(joined_.empty() ? "" : ", ").append(text);
    if (joined_.empty())
      continue;
    pair_.clear();
    wire::put_bytes(pb::Attribute::kNameFieldNumber, name, pair_);
    wire::put_bytes(pb::Attribute::kValueFieldNumber, joined_, pair_);
    wire::put_bytes(field.number, pair_, row_.product);
  }
}

struct row_converter::state : converter {
  using converter::converter;
};

row_converter::row_converter(const row_settings& settings) : state_(std::make_unique<state>(settings)) {}

row_converter::~row_converter() = default;

const converted_row& row_converter::convert(std::string_view id, std::string_view cells) {
  return state_->convert(id, cells);
}

}  // namespace vitrine::feeds
