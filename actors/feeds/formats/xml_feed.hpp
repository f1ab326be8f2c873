#pragma once

#include "actors/feeds/formats/records.hpp"
#include "actors/feeds/formats/text.hpp"

namespace vitrine::feeds {

/// Gives `sink` the items at `options.item_path`, or else those of RSS or Atom.
status read_xml(text_window& window, const format_options& options, record_sink& sink);

}  // namespace vitrine::feeds
