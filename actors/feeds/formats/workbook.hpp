#pragma once

#include <string_view>

#include "actors/feeds/formats/limits.hpp"
#include "actors/feeds/formats/records.hpp"

namespace vitrine::feeds {

/// The member that makes a zip a workbook.
constexpr std::string_view workbook_part = "xl/workbook.xml";

/// Gives `sink` the columns and rows of the first visible sheet of an xlsx file that has a header.
status read_workbook(const feed_file& file, unpack_budget& budget, record_sink& sink);

}  // namespace vitrine::feeds
