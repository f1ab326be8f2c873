#include "actors/feeds/rows/shop_rows.hpp"

#include <algorithm>
#include <bitset>
#include <map>

#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>
#include <xxhash.h>

#include "actors/catalog/values/fields.hpp"
#include "actors/feeds/rows/spelling.hpp"
#include "actors/feeds/rows/words.hpp"

namespace vitrine::feeds {
namespace {

using pb::Product;

/// Shopify's own limit.
constexpr std::size_t max_gallery_images = 250;
constexpr std::size_t max_options = 256;

/// A target for values that no column gave.
const target& made_target(std::string_view name) {
  static const auto targets = [] {
    std::map<std::string_view, target> made;
    for (const std::string_view next :
         {"id", "link", "image_link", "availability", "status", "item_group_id", "color", "size", "material",
          "pattern", "variant_option.name", "variant_option.value", "product_detail.attribute_name",
          "product_detail.attribute_value"})
      made.emplace(next, *parse_target(next));
    return made;
  }();
  return targets.at(name);
}

void add_if_absent(std::string_view field, std::string_view text, draft& row) {
  const auto& to = made_target(field);
  if (row.find(to.field).empty())
    row.add(to, text);
}

void overwrite(std::string_view field, std::string_view text, draft& row) {
  const auto& to = made_target(field);
  std::erase_if(row.values, [&](const draft_value& value) { return value.to->field == to.field; });
  row.add(to, text);
}

/// A row that owns its texts.
struct held_row {
  place where;
  std::vector<draft_value> values;
  std::vector<char> texts;
  std::string fault;

  explicit held_row(const draft& row) : where(row.where), values(row.values), fault(row.fault) {
    texts.reserve(row.size());
    for (auto& value : values) {
      const auto* start = texts.data() + texts.size();
      texts.insert(texts.end(), value.text.begin(), value.text.end());
      value.text = {start, value.text.size()};
    }
  }

  held_row(held_row&&) = default;

  std::size_t bytes() const { return sizeof(*this) + texts.capacity() + values.size() * sizeof(draft_value); }

  std::string_view find(std::uint8_t field) const {
    const auto found =
        std::ranges::find(values, field, [](const draft_value& value) { return value.to->field; });
    return found == values.end() ? std::string_view{} : found->text;
  }

  void copy_to(draft& row) const {
    row.clear();
    row.where = where;
    row.values = values;
    row.fault = fault;
  }
};

/// Gives a variant what its parent has and it lacks.
void inherit(const held_row& parent, draft& row) {
  std::bitset<256> fields;
  absl::flat_hash_set<const target*> columns;
  for (const auto& value : row.values) {
    fields.set(value.to->field);
    columns.insert(value.to);
  }
  fields.reset(attribute_input).reset(option_name_input);
  for (const auto& value : parent.values)
    if (!value.to->is_own && !fields[value.to->field] && !columns.contains(value.to))
      row.values.push_back(value);
  if (row.fault.empty() && !parent.fault.empty())
    row.fault = "The row that describes this variant's product is unusable";
}

struct shop_option {
  std::string_view name;
  std::string_view value;
};

/// Those with a value, in the order of their numbers.
std::vector<shop_option> options_of(const draft& row) {
  std::map<std::uint16_t, shop_option> numbered;
  for (const auto& value : row.values) {
    if (value.to->field == option_name_input)
      numbered[value.to->order].name = value.text;
    if (value.to->field == option_value_input)
      numbered[value.to->order].value = value.text;
  }
  std::vector<shop_option> options;
  for (const auto& [number, option] : numbered)
    if (!option.value.empty() && options.size() < max_options)
      options.push_back(option);
  return options;
}

void add_options(std::span<const shop_option> options, bool is_variant, draft& row) {
  std::uint32_t group = 0;
  for (const auto& [name, value] : options) {
    ++group;
    row.add(made_target(is_variant ? "variant_option.name" : "product_detail.attribute_name"), name, group);
    row.add(made_target(is_variant ? "variant_option.value" : "product_detail.attribute_value"), value,
            group);
    const auto key = name_key(name);
    const bool is_field =
        key == "color" || key == "colour" || key == "size" || key == "material" || key == "pattern";
    if (is_field && (is_variant || value.find(", ") == std::string_view::npos))
      add_if_absent(key == "colour" ? "color" : key, value, row);
  }
}

void add_units(draft& row) {
  for (auto& value : row.values)
    if (!value.to->unit.empty())
      value.text = row.keep(fmt::format("{}{}", value.text, value.to->unit));
}

/// Counts what is held for later rows against the limit.
class held_bytes {
 public:
  explicit held_bytes(std::uint64_t limit) : limit_(limit) {}

  status add(std::size_t bytes, place where) {
    bytes_ += bytes;
    if (bytes_ <= limit_)
      return {};
    return fail(
        errc::too_large,
        fmt::format("By line {}, the rows that variants rely on take over {} bytes", where.line, limit_),
        "Split the export into several files in one archive, or raise `feeds.max_lookup_bytes`");
  }

  void release(std::size_t bytes) { bytes_ -= bytes; }

 private:
  std::uint64_t limit_;
  std::uint64_t bytes_ = 0;
};

/// Shopify's layout.
class rows_by_handle final : public shop_rows {
 public:
  explicit rows_by_handle(shop_context context)
      : context_(std::move(context)),
        held_(context_.max_held_bytes),
        tracks_stock_(context_.columns.has(tracker_input)) {}

  status add(draft& row) override {
    const auto handle = row.find(handle_input);
    if (handle.empty())
      return context_.emit(row);
    if (!group_.empty() && group_.front().find(handle_input) != handle)
      VITRINE_TRY(close_group());
    return held_.add(group_.emplace_back(row).bytes(), row.where);
  }

  status finish() override {
    if (!group_.empty())
      VITRINE_TRY(close_group());
    for (const auto& group : orphans_) {
      const auto parent = parents_.find(group.front().find(handle_input));
      VITRINE_TRY(emit_group(group, parent == parents_.end() ? nullptr : &parent->second, false));
    }
    return {};
  }

 private:
  static bool is_variant(const held_row& row) {
    return !row.find(Product::kPriceFieldNumber).empty() || !row.fault.empty();
  }

  status close_group() {
    auto group = std::exchange(group_, {});
    const std::string handle(group.front().find(handle_input));
    const auto described = std::ranges::find_if(
        group, [](const held_row& row) { return !row.find(Product::kTitleFieldNumber).empty(); });
    const auto known = parents_.find(handle);
    if (described == group.end() && known == parents_.end() &&
        context_.columns.has(Product::kTitleFieldNumber)) {
      orphans_.push_back(std::move(group));
      return {};
    }
    const bool is_new = known == parents_.end();
    const held_row* parent = described != group.end() ? &*described : &group.front();
    VITRINE_TRY(emit_group(group, is_new ? parent : &known->second, is_new));
    for (auto& row : group) {
      if (is_new && &row == parent)
        parents_.emplace(handle, std::move(row));
      else
        held_.release(row.bytes());
    }
    return {};
  }

  status emit_group(const std::vector<held_row>& group, const held_row* parent, bool is_whole) {
    std::vector<std::string_view> gallery;
    if (parent != nullptr && !is_whole)
      gallery.push_back(parent->find(gallery_input));
    for (const auto& row : group)
      if (const auto image = row.find(gallery_input); !image.empty() && gallery.size() < max_gallery_images)
        gallery.push_back(image);
    const bool is_alone = is_whole && std::ranges::count_if(group, is_variant) == 1;
    for (const auto& variant : group) {
      if (!is_variant(variant))
        continue;
      variant.copy_to(row_);
      if (parent != nullptr)
        inherit(*parent, row_);
      for (const auto image : gallery)
        row_.add(made_target("image_link"), image);
      complete(is_alone, row_);
      VITRINE_TRY(context_.emit(row_));
    }
    return {};
  }

  static std::string variant_id(std::string_view handle, std::span<const shop_option> options) {
    std::string id(handle);
    for (const auto& option : options)
      id.append(":").append(option.value);
    if (catalog::check_product_id(id))
      return id;
    return fmt::format("{}:{:016x}", handle.size() < 200 ? handle : "", XXH3_64bits(id.data(), id.size()));
  }

  void complete(bool is_alone, draft& row) const {
    const auto handle = row.find(handle_input);
    auto options = options_of(row);
    // A product without options has a placeholder named Title.
    if (options.size() == 1 &&
        (options[0].value == "Default Title" || (is_alone && options[0].name == "Title")))
      options.clear();
    add_if_absent("id", row.keep(variant_id(handle, options)), row);
    add_if_absent("item_group_id", handle, row);
    if (!context_.link_prefix.empty())
      add_if_absent("link", row.keep(context_.link_prefix + std::string(handle)), row);
    add_options(options, true, row);
    add_units(row);
    const auto oversell = row.find(oversell_input);
    if ((tracks_stock_ && row.find(tracker_input).empty()) || starts_with_any_case(oversell, "continue") ||
        read_flag(oversell) == true)
      add_if_absent("availability", "in_stock", row);
    const auto stated = row.find(Product::kStatusFieldNumber);
    const auto published = row.find(published_input);
    if (!published.empty() && (stated.empty() || starts_with_any_case(stated, "active")))
      overwrite("status", published, row);
  }

  shop_context context_;
  held_bytes held_;
  bool tracks_stock_;
  std::vector<held_row> group_;
  std::map<std::string, held_row, std::less<>> parents_;
  /// Groups that came before the row that describes them, as in a sorted spreadsheet.
  std::vector<std::vector<held_row>> orphans_;
  draft row_;
};

/// WooCommerce's layout.
class rows_by_parent final : public shop_rows {
 public:
  explicit rows_by_parent(shop_context context)
      : context_(std::move(context)), held_(context_.max_held_bytes) {}

  status add(draft& row) override {
    const auto reference = row.find(parent_input);
    const auto* parent = find_parent(reference);
    if (!reference.empty() && parent == nullptr)
      return held_.add(orphans_.emplace_back(row).bytes(), row.where);
    if (starts_with_any_case(row.find(kind_input), "variable")) {
      const auto& held = parents_.emplace_back(row);
      for (const auto& value : held.values)
        if (value.to->field == Product::kIdFieldNumber || value.to->label == "sku")
          by_reference_.emplace(value.text, &held);
      VITRINE_TRY(held_.add(held.bytes(), row.where));
    }
    return emit(row, parent);
  }

  status finish() override {
    draft row;
    for (const auto& orphan : orphans_) {
      orphan.copy_to(row);
      VITRINE_TRY(emit(row, find_parent(orphan.find(parent_input))));
    }
    return {};
  }

 private:
  /// A reference is a SKU or "id:123".
  const held_row* find_parent(std::string_view reference) const {
    const bool is_id = reference.starts_with("id:");
    const auto [first, last] = by_reference_.equal_range(reference.substr(is_id ? 3 : 0));
    const held_row* found = nullptr;
    for (auto next = first; next != last; ++next) {
      found = next->second;
      if ((found->find(Product::kIdFieldNumber) == next->first) == is_id)
        break;
    }
    return found;
  }

  static std::string_view status_of(std::string_view published, std::string_view visibility) {
    if (published == "-1" || published == "2")
      return "draft";
    if (read_flag(published) == false || starts_with_any_case(visibility, "hidden"))
      return "hidden";
    return published;
  }

  /// Undoes the export's escapes, and leaves the first of the categories.
  static void unescape(draft& row) {
    for (auto& value : row.values) {
      const bool is_category = value.to->field == Product::kProductTypeFieldNumber;
      if (!is_category && value.text.find('\\') == std::string_view::npos)
        continue;
      std::string plain;
      for (auto rest = value.text; !rest.empty() && (!is_category || rest.front() != ',');) {
        const bool is_break = (value.flags & as_html) != 0 && rest.starts_with("\\n");
        const bool is_escape = is_break || rest.starts_with("\\,");
        plain += is_break ? '\n' : rest[is_escape ? 1 : 0];
        rest.remove_prefix(is_escape ? 2 : 1);
      }
      value.text = trim(row.keep(std::move(plain)));
    }
    std::erase_if(row.values, [](const draft_value& value) { return value.text.empty(); });
  }

  status emit(draft& row, const held_row* parent) const {
    auto page = row.find(Product::kIdFieldNumber);
    auto state = status_of(row.find(published_input), row.find(visibility_input));
    if (parent != nullptr) {
      inherit(*parent, row);
      page = parent->find(Product::kIdFieldNumber);
      add_if_absent("item_group_id", page, row);
      const auto inherited = status_of(parent->find(published_input), parent->find(visibility_input));
      if (state.empty() || inherited == "draft" || inherited == "hidden")
        state = inherited;
    } else if (const auto reference = row.find(parent_input); reference.starts_with("id:")) {
      page = reference.substr(3);
      add_if_absent("item_group_id", page, row);
    }
    unescape(row);
    add_if_absent("status", state, row);
    if (!context_.link_prefix.empty() && !page.empty() && std::ranges::all_of(page, is_digit))
      add_if_absent("link", row.keep(context_.link_prefix + std::string(page)), row);
    add_options(options_of(row), !row.find(parent_input).empty(), row);
    add_units(row);
    return context_.emit(row);
  }

  shop_context context_;
  held_bytes held_;
  std::deque<held_row> parents_;
  std::multimap<std::string_view, const held_row*> by_reference_;
  /// Variants that came before their parents.
  std::vector<held_row> orphans_;
};

}  // namespace

std::unique_ptr<shop_rows> make_shop_rows(shop_context context) {
  switch (context.columns.language().layout) {
    case row_layout::by_handle:
      return std::make_unique<rows_by_handle>(std::move(context));
    case row_layout::by_parent:
      return std::make_unique<rows_by_parent>(std::move(context));
    default:
      return nullptr;
  }
}

}  // namespace vitrine::feeds
