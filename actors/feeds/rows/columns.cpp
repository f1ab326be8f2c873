#include "actors/feeds/rows/columns.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "actors/catalog/values/text.hpp"
#include "actors/feeds/rows/schema.hpp"
#include "actors/feeds/rows/spelling.hpp"

namespace vitrine::feeds {
namespace {

/// Tells apart the columns that `name_key` would not, such as "#" and "%".
std::string mapping_key(const std::string& name) {
  auto key = name_key(name);
  return key.empty() ? name : key;
}

bool is_escaped_formula(std::string_view text) {
  return text.size() > 1 && std::string_view("=+-@").find(text[1]) != std::string_view::npos;
}

/// Undoes the _xHH_ escapes of an RSS export.
std::string unescape_xml_name(std::string_view written) {
  auto name = written;
  std::string plain;
  const auto hex = [](char c) { return std::string_view("0123456789ABCDEF").find(c); };
  while (!name.empty()) {
    const bool is_escape = name.size() >= 5 && name.starts_with("_x") && name[4] == '_' &&
                           hex(name[2]) < 16 && hex(name[3]) < 16;
    plain += is_escape ? static_cast<char>(hex(name[2]) * 16 + hex(name[3])) : name.front();
    name.remove_prefix(is_escape ? 5 : 1);
  }
  return catalog::is_utf8(plain) ? plain : std::string(written);
}

}  // namespace

result<column_settings> column_settings::from(const pb::FeedSettings& feed) {
  column_settings settings;
  for (const auto& [column, field] : feed.columns()) {
    const auto to = parse_mapped_target(field);
    if (!to && !field.empty())
      return fail(
          errc::invalid,
          fmt::format("`columns` maps {} to {}, which is not a field", in_quotes(column), in_quotes(field)),
          R"(Name a product field such as "price", or "attributes.NAME", or "" to drop the column)");
    settings.by_name_.emplace(column, to);
  }
  for (const auto& [column, to] : settings.by_name_)
    settings.by_key_.emplace(mapping_key(column), to);
  settings.dialect_ = find_dialect(feed.dialect());
  if (settings.dialect_ == nullptr && !feed.dialect().empty()) {
    std::vector<std::string_view> names;
    std::ranges::transform(dialects(), std::back_inserter(names), &dialect::name);
    return fail(errc::invalid, fmt::format("`dialect` {} is unknown", in_quotes(feed.dialect())),
                fmt::format("Leave it out, or use one of {}", fmt::join(names, ", ")));
  }
  return settings;
}

const std::optional<target>* column_settings::find(const std::string& name) const {
  if (const auto exact = by_name_.find(name); exact != by_name_.end())
    return &exact->second;
  const auto alike = by_key_.find(mapping_key(name));
  return alike == by_key_.end() ? nullptr : &alike->second;
}

unsigned column_settings::header_score(std::span<const std::string_view> names) const {
  constexpr std::size_t max_name_bytes = 1024;
  std::set<std::string> known;
  bool has_id = false;
  for (const auto name : names) {
    if (name.empty() || name.size() > max_name_bytes)
      continue;
    const auto key = name_key(name);
    const auto* mapped = find(std::string(name));
    auto to = mapped != nullptr ? *mapped : parse_target(name);
    for (const auto& language : dialects())
      if (const auto match = to ? std::nullopt : match_alias(language, key))
        to = match->to;
    if (to || mapped != nullptr)
      known.insert(key);
    has_id = has_id || (to && (to->field == pb::Product::kIdFieldNumber || to->field == handle_input));
  }
  // One familiar word is as likely a value as a name.
  return has_id || known.size() > 1 ? known.size() + (has_id ? 2 : 0) : 0;
}

void column_map::resolve() {
  std::set<std::string, std::less<>> keys;
  for (auto column = plans_.size(); column < names_.size(); ++column) {
    ++key_counts_[*keys.insert(name_key(names_[column])).first];
    const auto* mapped = settings_.find(names_[column]);
    if (mapped == nullptr || !*mapped)
      continue;
    const auto& to = **mapped;
    if (to.leaf == 0 && (to.field > attribute_input || !product_schema()[to.field].repeated))
      claimed_.insert(to.field);
  }
  if (dialect_ == nullptr) {
    dialect_ = settings_.named_dialect() != nullptr ? settings_.named_dialect() : &recognise_dialect(keys);
    has_apostrophe_marker_ = keys.contains(name_key(apostrophe_marker));
  }
  while (plans_.size() < names_.size())
    plans_.push_back(plan_for(plans_.size()));
}

column_map::plan column_map::plan_for(std::size_t column) {
  const auto& name = names_[column];
  const auto key = name_key(name);
  auto match = match_alias(*dialect_, key);
  if (!match) {
    auto to = parse_target(name);
    if (to && to->field == attribute_input && format_ == record_format::xml)
      to = attribute_target(unescape_xml_name(to->label));
    match = to ? alias_match{to} : match_alias(dialects().back(), key);
  }
  if (const auto* mapped = settings_.find(name)) {
    auto to = *mapped;
    const bool has_alias = match && match->to;
    if (to && has_alias)
      to->is_own = match->to->is_own;
    // A shop export cannot be read without its handles and options, wherever else they go.
    const bool keeps_role = has_alias && match->to->field >= converted_inputs;
    return {to ? adopt(*to, key) : nullptr, keeps_role ? adopt(*match->to, key) : nullptr};
  }
  if (!match || (match->to && match->to->leaf == 0 && claimed_.contains(match->to->field))) {
    auto attribute = attribute_for(column);
    attribute.is_own = match && match->to->is_own;
    return {adopt(attribute, key)};
  }
  if (!match->to)
    return {};
  auto copy = attribute_for(column);
  copy.is_own = match->to->is_own;
  copy.flags = match->to->flags;
  return {adopt(*match->to, key), match->is_kept ? adopt(copy, key) : nullptr};
}

target column_map::attribute_for(std::size_t column) const {
  const auto name = attribute_name(names_[column]);
  return attribute_target(name.empty() ? fmt::format("column_{}", column + 1) : name);
}

const target* column_map::adopt(target to, const std::string& key) {
  // A column that is repeated or numbered holds one value, commas and all.
  if (is_table() && to.order == 0 && key_counts_[key] == 1)
    to.flags |= as_list;
  if (format_ == record_format::json && to.leaf != 0)
    to.flags |= as_decimal;
  to.is_own = to.is_own || key.starts_with("variant") || to.field == pb::Product::kIdFieldNumber;
  return &targets_.emplace_back(std::move(to));
}

bool column_map::has(std::uint8_t field) const {
  return std::ranges::find(targets_, field, &target::field) != targets_.end();
}

bool column_map::repeats_header(const record& row) const {
  return is_table() && row.cells.size() == names_.size() && names_.size() > 1 &&
         std::ranges::all_of(row.cells,
                             [&](const cell& next) { return trim(next.text) == names_[next.column]; });
}

void column_map::fill(const record& row, draft& out) const {
  for (const auto& [column, group, written] : row.cells) {
    auto text = written;
    if (text.starts_with('\'') &&
        (has_apostrophe_marker_ || (dialect_->layout == row_layout::by_parent && is_escaped_formula(text))))
      text.remove_prefix(1);
    text = trim(text);
    if (text.empty())
      continue;
    const auto [first, second] = plans_[column];
    if (first != nullptr)
      out.add_trimmed(*first, text, group);
    if (second != nullptr)
      out.add_trimmed(*second, text, group);
  }
}

}  // namespace vitrine::feeds
