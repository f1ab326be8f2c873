#pragma once

#include <string>
#include <string_view>

#include "actors/feeds/rows/spelling.hpp"

namespace vitrine::feeds {

/// The text that a browser would show for `html`, with a line for each block. Fails for markup that is too
/// large or too deeply nested to parse in bounded time and memory.
reading<std::string> strip_html(std::string_view html);

}  // namespace vitrine::feeds
