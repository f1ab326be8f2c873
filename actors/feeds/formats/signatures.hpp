#pragma once

#include <string_view>

#include "actors/feeds/formats/records.hpp"

// Tells what a file is from its first bytes.

namespace vitrine::feeds {

enum class packaging { none, gzip, bzip2, zstd, zip, tar };

/// What wraps the bytes that start with `head`. Fails for an empty file, and for a known kind of file that is
/// no feed, such as a PDF.
result<packaging> recognise_packaging(std::string_view head);

/// The format of the decoded text that starts with `head`. Fails for a web page and for binary data.
result<record_format> recognise_text(std::string_view head);

}  // namespace vitrine::feeds
