#include "actors/feeds/rows/rules.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include <fmt/format.h>
#include <re2/re2.h>

#include "actors/feeds/rows/html.hpp"
#include "actors/feeds/rows/spelling.hpp"

namespace vitrine::feeds {

struct rule_set::step {
  /// Text, then the field that follows it, if any.
  struct piece {
    std::string text;
    std::optional<target> field;
  };

  pb::Rule rule;
  target to;
  std::unique_ptr<RE2> pattern;
  std::vector<piece> pieces;
};

namespace {

using step = rule_set::step;

result<target> rule_target(std::string_view name) {
  const auto to = parse_mapped_target(name);
  if (!to || to->part != 0 || to->leaf != 0)
    return fail(errc::invalid, fmt::format("{} is not a field", in_quotes(name)),
                R"(Name a product field such as "title", or "attributes.NAME")");
  return *to;
}

status compile_pattern(const std::string& pattern, bool is_literal, step& out) {
  RE2::Options options;
  options.set_log_errors(false);
  options.set_literal(is_literal);
  options.set_case_sensitive(!is_literal);
  options.set_max_mem(1 << 20);
  out.pattern = std::make_unique<RE2>(pattern, options);
  if (!out.pattern->ok())
    return fail(errc::invalid,
                fmt::format("the pattern {} is wrong: {}", in_quotes(pattern), out.pattern->error()),
                "Write it in RE2 syntax");
  return {};
}

status compile_replace(const pb::Rule::Replace& replace, step& out) {
  constexpr std::size_t max_replacement_bytes = 256;
  VITRINE_TRY(compile_pattern(replace.pattern(), false, out));
  std::string why = fmt::format("it is over {} bytes", max_replacement_bytes);
  if (replace.with().size() > max_replacement_bytes || !out.pattern->CheckRewriteString(replace.with(), &why))
    return fail(errc::invalid,
                fmt::format("`with` is wrong: {}", why.substr(0, why.find_last_not_of('.') + 1)),
                R"(Use \1 to \9 for the pattern's groups, and \\ for a backslash)");
  return {};
}

status compile_condition(const pb::Rule::Condition& when, step& out) {
  if (std::ranges::count(
          std::array{when.has_equals(), when.has_contains(), when.has_matches(), when.has_empty()}, true) !=
      1)
    return fail(errc::invalid, "`exclude_where` needs exactly one test",
                "Set one of `equals`, `contains`, `matches` and `empty`");
  if (when.has_matches())
    return compile_pattern(when.matches(), false, out);
  return compile_pattern(when.has_equals() ? when.equals() : when.contains(), true, out);
}

status compile_template(std::string_view text, step& out) {
  for (auto open = text.find('{'); open != std::string_view::npos; open = text.find('{')) {
    const auto close = text.find('}', open);
    if (close == std::string_view::npos)
      return fail(errc::invalid, "the template has a { that is never closed", "Write a field like {title}");
    auto field = VITRINE_TRY(rule_target(text.substr(open + 1, close - open - 1)));
    out.pieces.push_back({std::string(text.substr(0, open)), std::move(field)});
    text.remove_prefix(close + 1);
  }
  out.pieces.push_back({std::string(text), std::nullopt});
  return {};
}

status compile_rule(const pb::Rule& rule, step& out) {
  out.rule = rule;
  out.to = VITRINE_TRY(rule_target(rule.field()));
  switch (rule.action_case()) {
    case pb::Rule::kReplace:
      return compile_replace(rule.replace(), out);
    case pb::Rule::kTemplate:
      return compile_template(rule.template_(), out);
    case pb::Rule::kExcludeWhere:
      return compile_condition(rule.exclude_where(), out);
    case pb::Rule::ACTION_NOT_SET:
      return fail(errc::invalid, "it has no action",
                  "Set one of `default`, `replace`, `template`, `strip_html` and `exclude_where`");
    default:
      return {};
  }
}

/// HTML is left for the converter to strip, in parallel and for changed rows only, unless a rule reads it.
std::string_view plain_text(draft_value& value, draft& row) {
  if ((value.flags & as_html) != 0) {
    if (auto text = strip_html(value.text)) {
      value.text = row.keep(*std::move(text));
      value.flags &= ~as_html;
    }
  }
  return value.text;
}

std::string_view first_text(const target& field, draft& row) {
  draft_value* best = nullptr;
  for (auto& value : row.values)
    if (value.to->is_same_field(field) &&
        (best == nullptr || (best->to->is_fallback && !value.to->is_fallback)))
      best = &value;
  return best == nullptr ? std::string_view{} : plain_text(*best, row);
}

bool has_any_of(const target& field, const draft& row) {
  return std::ranges::any_of(row.values, [&](const draft_value& value) {
    return value.to->is_same_field(field) ||
           (value.to->field == field.field && field.field != attribute_input);
  });
}

/// As `RE2::GlobalReplace`, but it stops once the text is too large for a product.
std::string replace_all(std::string_view text, const RE2& pattern, const std::string& with) {
  std::array<re2::StringPiece, 10> groups;
  const int group_count = 1 + RE2::MaxSubmatch(with);
  std::string out;
  std::size_t copied = 0;
  bool has_matched = false;
  for (std::size_t from = 0;
       from <= text.size() && out.size() <= max_product_bytes &&
       pattern.Match(text, from, text.size(), RE2::UNANCHORED, groups.data(), group_count);) {
    const std::size_t start = groups[0].data() - text.data();
    if (!groups[0].empty() || start != copied || !has_matched) {
      out += text.substr(copied, start - copied);
      pattern.Rewrite(&out, with, groups.data(), group_count);
      copied = start + groups[0].size();
      has_matched = true;
    }
    from = groups[0].empty() ? start + 1 : copied;
    while (from < text.size() && (text[from] & 0xc0) == 0x80)
      ++from;
  }
  return out.append(text.substr(copied));
}

void apply_replace(const step& next, draft& row) {
  std::size_t made_bytes = 0;
  for (auto& value : row.values) {
    if (!value.to->is_same_field(next.to) || made_bytes > max_product_bytes)
      continue;
    value.text =
        trim(row.keep(replace_all(plain_text(value, row), *next.pattern, next.rule.replace().with())));
    made_bytes += value.text.size();
  }
}

/// A template whose fields are all empty changes nothing.
void apply_template(const step& next, draft& row) {
  std::string text;
  bool has_content = next.pieces.size() == 1;
  for (const auto& [literal, field] : next.pieces) {
    const auto filling =
        field && text.size() <= max_product_bytes ? first_text(*field, row) : std::string_view{};
    has_content = has_content || !filling.empty();
    text.append(literal).append(filling);
  }
  if (!has_content)
    return;
  std::erase_if(row.values, [&](const draft_value& value) {
    return value.to->field == next.to.field &&
           (next.to.field != attribute_input || value.to->label == next.to.label);
  });
  row.add(next.to, row.keep(std::move(text)));
}

bool is_excluded(const step& next, draft& row) {
  const auto& when = next.rule.exclude_where();
  if (when.has_empty())
    return has_any_of(next.to, row) != when.empty();
  const auto text = first_text(next.to, row);
  return when.has_equals() ? RE2::FullMatch(text, *next.pattern) : RE2::PartialMatch(text, *next.pattern);
}

}  // namespace

result<rule_set> rule_set::from(const pb::FeedSettings& feed) {
  if (feed.rules_size() > max_rules)
    return fail(errc::invalid, fmt::format("The feed has {} rules", feed.rules_size()),
                fmt::format("Use at most {}", max_rules));
  rule_set rules;
  for (const auto& rule : feed.rules()) {
    auto next = std::make_shared<step>();
    if (const auto compiled = compile_rule(rule, *next); !compiled)
      return fail(errc::invalid,
                  fmt::format("In rule {}, {}", rules.steps_.size() + 1, compiled.error().cause),
                  compiled.error().cure);
    rules.steps_.push_back(std::move(next));
  }
  return rules;
}

bool rule_set::makes_ids() const {
  return std::ranges::any_of(steps_, [](const auto& next) {
    return next->to.field == pb::Product::kIdFieldNumber && next->rule.has_template_();
  });
}

bool rule_set::apply(draft& row) const {
  for (const auto& next : steps_) {
    const auto& rule = next->rule;
    if (rule.has_default_() && !has_any_of(next->to, row))
      row.add(next->to, rule.default_());
    if (rule.has_replace())
      apply_replace(*next, row);
    if (rule.has_template_())
      apply_template(*next, row);
    if (rule.strip_html())
      for (auto& value : row.values)
        value.flags |= value.to->is_same_field(next->to) ? as_html : 0;
    if (rule.has_exclude_where() && row.fault.empty() && is_excluded(*next, row))
      return false;
    std::erase_if(row.values, [](const draft_value& value) { return value.text.empty(); });
    if (row.size() > max_product_bytes)
      break;
  }
  return true;
}

}  // namespace vitrine::feeds
