#include "actors/feeds/rows/value_writer.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "actors/feeds/rows/html.hpp"
#include "actors/feeds/rows/links.hpp"
#include "actors/feeds/rows/lists.hpp"
#include "actors/feeds/rows/wire.hpp"

namespace vitrine::feeds {
namespace {

using pb::Product;

/// Whether a product that loses this field can no longer be shown as its seller meant.
bool is_essential(const field_spec& field) {
  return field.number == Product::kPriceFieldNumber || field.number == Product::kLinkFieldNumber ||
         field.number == Product::kAvailabilityFieldNumber ||
         field.number == Product::kExpirationDateFieldNumber;
}

/// The numbers of a structure's parts, in the order of a cell whose header names none.
std::string usual_order(const field_spec& field, std::string_view text) {
  std::string order;
  for (const auto& part : field.parts)
    if (field.number != Product::kShippingFieldNumber || part.number <= pb::Shipping::kPriceFieldNumber ||
        part.number >= pb::Shipping::kMinHandlingTimeFieldNumber)
      order += static_cast<char>(part.number);
  // Plain text may stand for a structured title or description.
  if (field.name.starts_with("structured_") && !text.starts_with(':') && !text.starts_with("default:") &&
      !text.starts_with("trained_algorithmic_media:"))
    order.erase(0, 1);
  return order;
}

}  // namespace

void put_price(int field, const price& value, std::string& out) {
  wire::put_heading(field, 4 + value.amount().size() + value.currency().size(), out);
  wire::put_bytes(pb::Money::kAmountFieldNumber, value.amount(), out);
  wire::put_bytes(pb::Money::kCurrencyFieldNumber, value.currency(), out);
}

void value_writer::put_period(int field, period value, std::string& out) {
  std::string sides;
  if (value.start != 0)
    wire::put_number(pb::Period::kStartFieldNumber, value.start, sides);
  if (value.end != 0)
    wire::put_number(pb::Period::kEndFieldNumber, value.end, sides);
  if (!sides.empty())
    wire::put_bytes(field, sides, out);
}

value_writer::value_writer(const row_settings& settings, std::vector<pb::Issue>& issues)
    : issues_(issues),
      feed_currency_(settings.currency),
      decimal_mark_(settings.feed.decimal_mark().empty() ? '\0' : settings.feed.decimal_mark().front()),
      dates_(settings.feed.time_zone(), settings.feed.date_order()) {}

void value_writer::start(std::string_view stated_currency) {
  issues_.clear();
  first_loss_.reset();
  first_price_.reset();
  kept_.clear();
  stated_currency_ = stated_currency;
}

void value_writer::doubt(const field_spec& field, flaw why) {
  if (issues_.size() < max_issues_per_row)
    issues_.push_back(make_issue(pb::Issue::warning, why.code, field.name, std::move(why.message)));
}

void value_writer::lose(const field_spec& field, flaw why) {
  if (first_loss_ && issues_.size() >= max_issues_per_row && !is_essential(field))
    return;
  first_loss_ = first_loss_.value_or(issues_.size());
  issues_.push_back(make_issue(is_essential(field) ? pb::Issue::error : pb::Issue::warning, why.code,
                               field.name, std::move(why.message)));
}

std::string_view value_writer::plain_text(const field_spec& field, std::string_view text,
                                          std::uint8_t flags) {
  if ((flags & as_html) != 0) {
    if (auto stripped = text == last_html_ ? last_stripped_ : strip_html(text)) {
      last_html_ = text;
      last_stripped_ = *stripped;
      text = kept_.keep(*std::move(stripped));
    } else {
      doubt(field, stripped.error());
    }
  }
  if (is_clean(text))
    return text;
  auto cleaned = clean_text(text);
  if (cleaned.had_control_characters)
    doubt(field,
          flawed("control_character", text, "holds control characters, which became spaces. Remove them.")
              .value());
  return kept_.keep(std::move(cleaned.text));
}

std::optional<price> value_writer::read_money(const field_spec& field, const value_text& value) {
  const auto& [whole, amount, currency] = value.leaves;
  if (whole.empty() && amount.empty())
    return std::nullopt;
  const bool is_price = field.number == Product::kPriceFieldNumber;
  price_context context{
      .stated_currency = currency.empty() && is_price ? stated_currency_ : currency,
      .default_currency = feed_currency_,
      .decimal_mark = (value.flags & as_decimal) != 0 && whole.empty() ? '.' : decimal_mark_};
  if (first_price_)
    context.default_currency = first_price_->currency();
  else if (!is_price && !stated_currency_.empty())
    context.default_currency = stated_currency_;
  auto read = read_price(whole.empty() ? amount : whole, context);
  if (!read) {
    lose(field, std::move(read.error()));
    return std::nullopt;
  }
  if (is_price && !first_price_)
    first_price_ = *read;
  return *read;
}

std::optional<period> value_writer::read_dates(const field_spec& field, const value_text& value) {
  const auto& [whole, start, end] = value.leaves;
  auto read = whole.empty() ? dates_.read_period(start, end) : dates_.read_period(whole);
  if (read)
    return *read;
  lose(field, std::move(read.error()));
  return std::nullopt;
}

void value_writer::write(const field_spec& field, const field_spec& spec, const value_text& value,
                         std::string& out) {
  if (spec.kind == value_kind::money) {
    if (const auto read = read_money(field, value))
      put_price(spec.number, *read, out);
  } else if (spec.kind == value_kind::period) {
    if (const auto read = read_dates(field, value))
      put_period(spec.number, *read, out);
  } else if (const auto text = plain_text(field, value.whole(), value.flags); !text.empty()) {
    write_plain(field, spec, text, out);
  }
}

void value_writer::write_plain(const field_spec& field, const field_spec& spec, std::string_view text,
                               std::string& out) {
  const auto refuse = [&](std::string_view cure) {
    lose(field, flawed("invalid_value", text, fmt::format("is not understood. Write {}.", cure)).value());
  };
  switch (spec.kind) {
    case value_kind::link: {
      auto link = read_link(text, link_);
      return link ? wire::put_bytes(spec.number, *link, out) : lose(field, std::move(link.error()));
    }
    case value_kind::word: {
      const auto value = read_word(spec.words, text);
      return value ? wire::put_bytes(spec.number, *value, out) : refuse(list_words(spec.words));
    }
    case value_kind::flag: {
      const auto value = read_flag(text);
      return value ? wire::put_number(spec.number, *value ? 1 : 0, out) : refuse("yes or no");
    }
    case value_kind::count: {
      std::uint32_t count = 0;
      const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), count);
      const auto rest = text.substr(end - text.data());
      const bool is_whole = failure == std::errc{} && (rest.empty() || rest == ".0");
      return is_whole ? wire::put_number(spec.number, count, out) : refuse("a whole number");
    }
    case value_kind::date: {
      auto date = dates_.read_date(
          text, spec.number == Product::kExpirationDateFieldNumber ? day_edge::end : day_edge::start);
      return date ? wire::put_number(spec.number, *date, out) : lose(field, std::move(date.error()));
    }
    default:
      return wire::put_bytes(spec.number, text, out);
  }
}

void value_writer::write_structures(const field_spec& field, std::span<const packed_value> values,
                                    std::string& out) {
  has_structure_ = false;
  while (!values.empty()) {
    std::size_t count = 1;
    while (count < values.size() && values[count].continues)
      ++count;
    if (values.front().part == 0) {
      write_spelled_structures(field, values.front(), out);
    } else {
      part_texts parts{};
      for (const auto& value : values.first(count))
        parts[value.part].add(value);
      write_structure(field, parts, out);
    }
    values = values.subspan(count);
  }
}

void value_writer::write_spelled_structures(const field_spec& field, const packed_value& value,
                                            std::string& out) {
  const bool is_shipping = field.number == Product::kShippingFieldNumber;
  const auto order = value.label.empty() ? usual_order(field, value.text) : std::string(value.label);
  // Free text comes last, and may hold colons.
  const bool ends_in_prose =
      !is_shipping && field.parts.size() <= 3 && order.back() == std::ssize(field.parts);
  list_reader cell(value.text, !field.repeated ? "" : is_shipping ? ",;" : ",");
  while (!cell.done()) {
    part_texts parts{};
    std::size_t count = 0;
    for (bool is_last = false; !is_last; ++count) {
      const auto part = cell.take_part(ends_in_prose && count + 1 == order.size());
      is_last = part.is_last;
      // "US:4.95 USD" and "4.95 USD" leave out what comes before the price.
      const bool is_short = is_shipping && value.label.empty() && is_last && count < 3;
      if (count < order.size() && !part.text.empty())
        parts[is_short ? pb::Shipping::kPriceFieldNumber : order[count]].leaves[0] =
            kept_.keep(std::string(part.text));
    }
    if (count <= order.size())
      write_structure(field, parts, out);
    else
      lose(field,
           flawed(
               "invalid_value", value.text,
               fmt::format("has {} parts where {} are expected. Put quotes around a part that holds a colon.",
                           count, order.size()))
               .value());
  }
}

void value_writer::write_structure(const field_spec& field, const part_texts& parts, std::string& out) {
  if (has_structure_ && !field.repeated)
    return lose(
        field, {"repeated_value", "The field is given more than once, and the first is used. Give it once."});
  structure_.clear();
  bool is_whole = true;
  for (const auto& part : field.parts) {
    const auto& value = parts[part.number];
    if (value.empty())
      continue;
    const auto before = structure_.size();
    write(field, part, value, structure_);
    // Without its price or its period, the rest would say something else: free shipping, or a lasting offer.
    is_whole = is_whole && (structure_.size() > before || part.kind == value_kind::text);
  }
  if (!is_whole || structure_.empty())
    return;
  wire::put_bytes(field.number, structure_, out);
  has_structure_ = true;
}

}  // namespace vitrine::feeds
