#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "actors/feeds/formats/text.hpp"
#include "config/settings.hpp"

namespace vitrine::feeds {

struct xml_attribute {
  /// Without its prefix.
  std::string_view name;
  std::string_view value;
};

/// A start tag. `name`, `prefix` and `space` last as long as the parse.
struct xml_element {
  std::string_view name;
  std::string_view prefix;
  /// The namespace's URI, or empty.
  std::string_view space;
  std::span<const xml_attribute> attributes;
  std::uint64_t line = 0;

  /// Empty when absent.
  std::string_view attribute(std::string_view wanted) const;
};

/// Receives a document in order. An error stops the parse and is returned as it is.
class xml_handler {
 public:
  virtual ~xml_handler() = default;

  virtual status open(const xml_element& element) = 0;

  /// One run of text may come in several pieces.
  virtual status text(std::string_view piece) = 0;

  virtual status close() = 0;

  /// Whether the rest of the document is of no interest. Asked now and then.
  virtual bool has_enough() const { return false; }
};

/// Streams a document to `handler`. Nothing outside it is ever loaded, and one that declares an entity is
/// refused.
status parse_xml(text_window& window, const config::feed_limits& limits, xml_handler& handler);

}  // namespace vitrine::feeds
