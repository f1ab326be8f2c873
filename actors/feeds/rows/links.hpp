#pragma once

#include <string>
#include <string_view>

#include "actors/feeds/rows/spelling.hpp"

namespace vitrine::feeds {

/// Reads an http(s) URL. If its scheme needs lowering or its spaces encoding, the result is in `scratch`.
reading<std::string_view> read_link(std::string_view text, std::string& scratch);

/// Takes the first link off `list`. A comma ends it only before a space or another link, as URLs hold commas.
std::string_view take_link(std::string_view& list);

}  // namespace vitrine::feeds
