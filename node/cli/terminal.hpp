#pragma once

#include <string>
#include <string_view>

#include "messages/error.hpp"

namespace vitrine::cli {

/// `text` with control characters, marks that reorder text and bytes that are not UTF-8 shown as escapes, so
/// that it stays on its line and cannot steer a terminal.
std::string printable(std::string_view text);

/// Writes to standard output, and flushes.
status print(std::string_view text);

/// Like `print`, with each line of `text` made printable.
status print_lines(std::string_view text);

/// Writes what is not the command's result to standard error, as it is.
void print_aside(std::string_view text);

void print_error(const error& why);

}  // namespace vitrine::cli
