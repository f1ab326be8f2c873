#pragma once

#include <string>
#include <vector>

#include "actors/feeds/formats/item_builder.hpp"
#include "actors/feeds/formats/xml_parser.hpp"

namespace vitrine::feeds {

/// Turns the events of one item's element into a record.
class xml_item {
 public:
  xml_item(const config::feed_limits& limits, record_sink& sink) : builder_(limits, sink) {}

  /// Whether an item has been opened and not closed yet.
  bool is_open() const { return !open_.empty(); }

  status open(const xml_element& element);
  status text(std::string_view piece);
  status close();

 private:
  struct open_element {
    item_builder::path where = item_builder::root;
    std::string_view space;
    /// Where its text starts in `text_`, and its children's values in the builder.
    std::size_t text_start = 0;
    std::size_t values_start = 0;
    /// Whether it has words of its own or HTML, so that any children are mere markup.
    bool is_prose = false;
  };

  /// A child of the item. Its index is its values' group.
  struct item_child {
    item_builder::path where = item_builder::root;
    bool is_google = false;
  };

  status open_part(const xml_element& element);
  status add_attributes(const xml_element& element, item_builder::path where);
  void part_words();
  void prefer_google_elements();
  std::uint32_t group() const { return static_cast<std::uint32_t>(children_.size() - 1); }

  item_builder builder_;
  std::vector<open_element> open_;
  /// For each open element of markup, whether it parts the words around it.
  std::vector<bool> markup_;
  std::vector<item_child> children_;
  /// All the text within the current child of the item.
  std::string text_;
  std::string name_;
  std::string_view google_space_;
  /// By path, the number of the last item in which a Google element had a value there.
  std::vector<std::uint64_t> google_seen_;
  std::uint64_t items_ = 0;
};

}  // namespace vitrine::feeds
