#include "actors/feeds/formats/xml_item.hpp"

#include <algorithm>

namespace vitrine::feeds {
namespace {

constexpr std::string_view atom_space = "http://www.w3.org/2005/Atom";

constexpr std::string_view html_blocks[] = {"p",  "br", "div", "ul", "ol", "li", "table", "tr", "td",
                                            "th", "hr", "h1",  "h2", "h3", "h4", "h5",    "h6"};
constexpr std::string_view html_inlines[] = {"b", "i", "em", "strong", "span", "font"};

bool is_among(std::span<const std::string_view> names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

/// Covers Google's namespace for custom attributes, and the usual slips: https, or a last slash.
bool is_google_space(std::string_view space) {
  return space.find("//base.google.com/") != std::string_view::npos;
}

/// An Atom link to something other than the product's page.
bool is_side_link(const xml_element& element) {
  if (element.name != "link" || (element.space != atom_space && element.attribute("href").empty()))
    return false;
  const std::string_view relation = element.attribute("rel");
  return !relation.empty() && relation != "alternate";
}

}  // namespace

status xml_item::open(const xml_element& element) {
  if (open_.empty()) {
    builder_.start(element.line);
    children_.assign(1, {});
    open_.push_back({.space = element.space});
    return add_attributes(element, item_builder::root);
  }
  if (open_.size() > 1) {
    const bool is_block = is_among(html_blocks, element.name);
    if (is_block || !markup_.empty() || open_.back().is_prose || is_among(html_inlines, element.name)) {
      open_.back().is_prose = true;
      markup_.push_back(is_block);
      part_words();
      return {};
    }
  }
  return open_part(element);
}

status xml_item::open_part(const xml_element& element) {
  // The parser keeps one copy of each namespace, so the address tells them apart.
  if (element.space.data() != google_space_.data() && is_google_space(element.space))
    google_space_ = element.space;
  const bool is_google = !element.space.empty() && element.space.data() == google_space_.data();
  std::string_view name = element.name;
  if (!is_google && !element.space.empty() && element.space != open_.back().space &&
      element.space != open_.front().space)
    name = name_.assign(element.prefix.empty() ? "other" : element.prefix).append(":").append(name);

  const item_builder::path where = VITRINE_TRY(builder_.child(open_.back().where, name));
  if (open_.size() == 1) {
    text_.clear();
    VITRINE_TRY(builder_.check_room(children_.size()));
    children_.push_back({where, is_google});
  }
  if (!element.attributes.empty() && !is_side_link(element))
    VITRINE_TRY(add_attributes(element, where));
  open_.push_back({where, element.space, text_.size(), builder_.values().size()});
  return {};
}

status xml_item::add_attributes(const xml_element& element, item_builder::path where) {
  for (const xml_attribute& attribute : element.attributes) {
    const item_builder::path path =
        VITRINE_TRY(builder_.child(where, name_.assign("@").append(attribute.name)));
    VITRINE_TRY(builder_.add(path, group(), without_blanks(attribute.value)));
  }
  return {};
}

status xml_item::text(std::string_view piece) {
  if (open_.size() == 1)
    return {};
  open_.back().is_prose = open_.back().is_prose || !std::ranges::all_of(piece, is_blank);
  text_.append(piece);
  return builder_.check_room(text_.size());
}

status xml_item::close() {
  if (!markup_.empty()) {
    part_words();
    markup_.pop_back();
    return {};
  }
  const open_element closed = open_.back();
  open_.pop_back();
  if (open_.empty()) {
    prefer_google_elements();
    return builder_.finish();
  }
  if (!closed.is_prose)
    return {};
  builder_.values().resize(closed.values_start);
  return builder_.add(closed.where, group(),
                      without_blanks(std::string_view(text_).substr(closed.text_start)));
}

/// Keeps "<p>one</p><p>two</p>" from becoming "onetwo".
void xml_item::part_words() {
  if (markup_.back() && !text_.empty() && !is_blank(text_.back()))
    text_.push_back(' ');
}

void xml_item::prefer_google_elements() {
  ++items_;
  for (const item_builder::value& value : builder_.values()) {
    const item_child& child = children_[value.group];
    if (child.where >= google_seen_.size())
      google_seen_.resize(child.where + 1);
    if (child.is_google)
      google_seen_[child.where] = items_;
  }
  std::erase_if(builder_.values(), [&](const item_builder::value& value) {
    const item_child& child = children_[value.group];
    return !child.is_google && google_seen_[child.where] == items_;
  });
}

}  // namespace vitrine::feeds
