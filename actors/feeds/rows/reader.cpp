#include <algorithm>
#include <optional>
#include <set>

#include <absl/container/flat_hash_map.h>
#include <fmt/format.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "actors/catalog/values/fields.hpp"
#include "actors/feeds/rows/columns.hpp"
#include "actors/feeds/rows/converter.hpp"
#include "actors/feeds/rows/links.hpp"
#include "actors/feeds/rows/rows.hpp"
#include "actors/feeds/rows/rules.hpp"
#include "actors/feeds/rows/shop_rows.hpp"

namespace vitrine::feeds {
namespace {

/// How many items a document may start with before any has an id.
constexpr std::uint64_t max_items_before_id = 1000;

/// No packed row grows more in conversion. Near the limit, only converting tells its size.
constexpr std::size_t max_growth = 16;

std::string_view format_name(record_format format) {
  constexpr std::string_view names[] = {"delimited", "xlsx", "xml", "json"};
  return names[static_cast<int>(format)];
}

error no_id_column(std::span<const std::string> names, std::string_view member) {
  constexpr std::size_t max_listed = 60;
  std::vector<std::string> listed;
  std::ranges::transform(names.first(std::min(names.size(), max_listed)), std::back_inserter(listed),
                         in_quotes);
  if (names.size() > max_listed)
    listed.push_back(fmt::format("and {} more", names.size() - max_listed));
  const auto likely = std::ranges::find_if(names, [](const std::string& name) {
    const auto key = name_key(name);
    return key.ends_with("id") || key.find("sku") != std::string::npos ||
           key.find("num") != std::string::npos;
  });
  return {errc::invalid,
          fmt::format("No id column was found{}. The columns are {}",
                      member.empty() ? "" : " in " + in_quotes(member), fmt::join(listed, ", ")),
          fmt::format(R"(Say which is which in the feed's settings, such as {{"columns": {{{}: "id"}}}})",
                      in_quotes(likely == names.end() ? names.front() : *likely))};
}

class row_reader final : public record_sink {
 public:
  row_reader(const row_settings& settings, column_settings mapping, rule_set rules, issue_log& issues,
             const std::function<status(const raw_row&)>& take)
      : settings_(settings),
        mapping_(std::move(mapping)),
        rules_(std::move(rules)),
        issues_(issues),
        take_(take),
        seed_(conversion_seed(settings)) {}

  const read_summary& summary() const { return summary_; }

  unsigned header_score(std::span<const std::string_view> names) override {
    return mapping_.header_score(names);
  }

  status begin(record_format format, std::string_view member) override {
    member_ = member;
    if (files_ == 0)
      summary_.format = format_name(format);
    if (!member.empty())
      summary_.members.emplace_back(member);
    ++files_;
    items_ = 0;
    shop_.reset();
    verdicts_.clear();
    columns_.emplace(mapping_, format);
    return {};
  }

  status column(std::string_view name) override {
    columns_->announce(name);
    return {};
  }

  status add(const record& next) override {
    row_.clear();
    row_.where = {files_ - 1, next.line};
    if (!columns_->is_resolved()) [[unlikely]]
      resolve_columns();
    if (++items_ == (columns_->is_table() ? 1 : max_items_before_id))
      VITRINE_TRY(require_id_column());
    if (columns_->repeats_header(next))
      return {};
    row_.fault = next.fault;
    columns_->fill(next, row_);
    if (row_.values.empty() && row_.fault.empty() && columns_->is_table())
      return {};
    return shop_ ? shop_->add(row_) : emit(row_);
  }

  status end() override {
    if (!columns_->is_resolved())
      resolve_columns();
    VITRINE_TRY(require_id_column());
    return shop_ ? shop_->finish() : status{};
  }

 private:
  void resolve_columns() {
    columns_->resolve();
    if (items_ > 0)
      return;
    const auto& language = columns_->language();
    if (summary_.dialect.empty())
      summary_.dialect = language.name;
    std::string_view shop_url = settings_.feed.shop_url();
    shop_url = shop_url.substr(0, shop_url.find_last_not_of('/') + 1);
    shop_ =
        make_shop_rows({*columns_, shop_url.empty() ? "" : fmt::format("{}{}", shop_url, language.link_path),
                        settings_.limits.max_lookup_bytes, [this](draft& row) { return emit(row); }});
    if (shop_ && shop_url.empty())
      issues_.add(row_.where, "",
                  make_issue(pb::Issue::warning, "missing_shop_url", "link",
                             "A shop's export holds no product links. Set the feed's `shop_url`."));
  }

  status require_id_column() const {
    if (columns_->names().empty() || columns_->has(pb::Product::kIdFieldNumber) ||
        columns_->has(handle_input) || rules_.makes_ids())
      return {};
    return fail(no_id_column(columns_->names(), member_));
  }

  /// A refused field is reported once for the file, so that its rows can still count as unchanged.
  bool is_allowed(const target& to, place where, std::string_view id) {
    const auto [verdict, is_new] = verdicts_.try_emplace(&to, true);
    if (!is_new)
      return verdict->second;
    const auto path = path_of(to);
    verdict->second = path.empty() || to.field == pb::Product::kIdFieldNumber || settings_.may_write(path);
    if (!verdict->second && refused_.insert(path).second)
      issues_.add(
          where, id,
          make_issue(pb::Issue::warning, "field_not_allowed", path,
                     fmt::format("This feed may not write {}, which is left out of every row. Remove the "
                                 "column, or have it added to the feed's `fields`.",
                                 in_quotes(path))));
    return verdict->second;
  }

  status reject(place where, std::string_view id, std::string_view code, std::string message) {
    const bool has_id = catalog::check_product_id(id).has_value();
    issues_.add(where, has_id ? id : "",
                make_issue(pb::Issue::error, code, code.ends_with("_id") ? "id" : "", std::move(message)));
    if (has_id)
      return take_({.where = where, .id = id, .hash = 1, .rejected = true});
    ++summary_.rejected_without_id;
    return {};
  }

  bool converts_too_large(std::string_view id, std::string_view cells) {
    if (cells.size() < max_product_bytes / max_growth)
      return false;
    if (!sizer_)
      sizer_.emplace(settings_);
    return sizer_->convert(id, cells).product.size() > max_product_bytes;
  }

  status emit(draft& row) {
    if (!rules_.apply(row)) {
      ++summary_.excluded;
      return {};
    }
    ++summary_.rows;
    const auto id = row.find(pb::Product::kIdFieldNumber);
    if (!row.fault.empty())
      return reject(row.where, id, "malformed_row",
                    fmt::format("{}. Check its quotes and separators.", row.fault));
    if (const auto checked = catalog::check_product_id(id); !checked)
      return reject(row.where, id, id.empty() ? "missing_id" : "invalid_id", checked.error().detail());
    if (settings_.may_write)
      std::erase_if(row.values,
                    [&](const draft_value& value) { return !is_allowed(*value.to, row.where, id); });
    const bool is_too_large = row.size() > max_product_bytes;
    const auto cells = is_too_large ? std::string_view{} : packer_.pack(row);
    if (is_too_large || converts_too_large(id, cells))
      return reject(row.where, id, "row_too_large", "The product takes over 1 MiB. Shorten its values.");
    const auto hash =
        XXH3_64bits_withSeed(id.data(), id.size(), XXH3_64bits(cells.data(), cells.size()) ^ seed_);
    return take_({.where = row.where, .id = id, .cells = cells, .hash = std::max<std::uint64_t>(hash, 1)});
  }

  const row_settings& settings_;
  column_settings mapping_;
  rule_set rules_;
  issue_log& issues_;
  const std::function<status(const raw_row&)>& take_;
  std::uint64_t seed_;
  read_summary summary_;
  std::uint32_t files_ = 0;
  std::set<std::string> refused_;
  draft row_;
  packer packer_;
  std::optional<converter> sizer_;

  // Of the file in hand.
  std::string member_;
  std::uint64_t items_ = 0;
  std::optional<column_map> columns_;
  std::unique_ptr<shop_rows> shop_;
  absl::flat_hash_map<const target*, bool> verdicts_;
};

}  // namespace

result<read_summary> read_rows(const feed_file& file, const row_settings& settings, issue_log& issues,
                               const std::function<status(const raw_row&)>& take) {
  VITRINE_TRY(check_row_settings(settings.feed));
  auto mapping = VITRINE_TRY(column_settings::from(settings.feed));
  auto rules = VITRINE_TRY(rule_set::from(settings.feed));
  row_reader reader(settings, std::move(mapping), std::move(rules), issues, take);
  VITRINE_TRY(
      read_records(file, {settings.feed.encoding(), settings.feed.item_path(), settings.limits}, reader));
  return reader.summary();
}

status check_row_settings(const pb::FeedSettings& feed) {
  if (!feed.currency().empty() && !catalog::is_currency(feed.currency()))
    return fail(errc::invalid, fmt::format("`currency` {} is unknown", in_quotes(feed.currency())),
                "Use an ISO 4217 code in capitals, such as EUR");
  if (const auto& mark = feed.decimal_mark(); !mark.empty() && mark != "." && mark != ",")
    return fail(errc::invalid, fmt::format("`decimal_mark` {} is unknown", in_quotes(mark)),
                R"(Use "." or ",")");
  if (std::string scratch; !feed.shop_url().empty() && !read_link(feed.shop_url(), scratch))
    return fail(errc::invalid, fmt::format("`shop_url` {} is not a web address", in_quotes(feed.shop_url())),
                "Write it like https://shop.example");
  VITRINE_TRY(date_reader::check(feed.time_zone(), feed.date_order()));
  VITRINE_TRY(column_settings::from(feed));
  VITRINE_TRY(rule_set::from(feed));
  return check_format_options({feed.encoding(), feed.item_path()});
}

}  // namespace vitrine::feeds
