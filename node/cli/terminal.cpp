#include "node/cli/terminal.hpp"

#include <cerrno>
#include <cstdio>
#include <system_error>

#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

namespace vitrine::cli {
namespace {

bool steers_terminal(UChar32 point) {
  return (U_GET_GC_MASK(point) & (U_GC_CC_MASK | U_GC_ZL_MASK | U_GC_ZP_MASK)) != 0 ||
         u_hasBinaryProperty(point, UCHAR_BIDI_CONTROL) != 0;
}

}  // namespace

std::string printable(std::string_view text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  std::string shown;
  for (std::size_t next = 0; next < text.size();) {
    const auto start = next;
    UChar32 point = 0;
    U8_NEXT(bytes, next, text.size(), point);  // NOLINT(bugprone-inc-dec-in-conditions)
    if (point < 0)
      shown += fmt::format("\\x{:02x}", fmt::join(bytes + start, bytes + next, "\\x"));
    else if (steers_terminal(point))
      shown += fmt::format("\\u{:04x}", point);
    else
      shown += text.substr(start, next - start);
  }
  return shown;
}

status print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
    return fail(errc::io, "Cannot write to standard output: " + std::generic_category().message(errno));
  return {};
}

status print_lines(std::string_view text) {
  std::string shown;
  for (const auto line : absl::StrSplit(std::string(text), '\n', absl::SkipEmpty()))
    shown += printable({line.data(), line.size()}) + '\n';
  return print(shown);
}

void print_aside(std::string_view text) {
  std::ignore = std::fwrite(text.data(), 1, text.size(), stderr);
}

void print_error(const error& why) {
  print_aside(fmt::format("vitrine: {}\n", printable(why.detail())));
}

}  // namespace vitrine::cli
