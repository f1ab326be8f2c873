#pragma once

#include <string>
#include <string_view>

namespace vitrine::catalog {

/// UTF-8 `text` in the form that all its spellings in upper and lower case share.
std::string fold_case(std::string_view text);

bool is_utf8(std::string_view text);

/// Whether every byte is from the space to the tilde.
bool is_printable_ascii(std::string_view text);

/// Whether UTF-8 `text` holds any of U+0000 to U+001F and U+007F to U+009F.
bool has_control_character(std::string_view text);

}  // namespace vitrine::catalog
