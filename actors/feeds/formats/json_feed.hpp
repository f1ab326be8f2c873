#pragma once

#include "actors/feeds/formats/records.hpp"
#include "actors/feeds/formats/text.hpp"

namespace vitrine::feeds {

/// Gives `sink` the objects at `options.item_path`, or else those of JSON Lines or of the document's one
/// list.
status read_json(text_window& window, const format_options& options, record_sink& sink);

}  // namespace vitrine::feeds
