#pragma once

#include "actors/feeds/formats/records.hpp"
#include "actors/feeds/formats/text.hpp"

namespace vitrine::feeds {

/// Finds the delimiter and the header of a table, and gives `sink` its columns and rows.
status read_delimited(text_window& window, const config::feed_limits& limits, record_sink& sink);

}  // namespace vitrine::feeds
