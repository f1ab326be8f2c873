#include "actors/catalog/values/text.hpp"

#include <algorithm>
#include <cstdint>

#include <absl/strings/ascii.h>
#include <google/protobuf/stubs/common.h>
#include <unicode/bytestream.h>
#include <unicode/casemap.h>

namespace vitrine::catalog {

std::string fold_case(std::string_view text) {
  std::string folded;
  if (is_printable_ascii(text)) {
    folded = text;
    absl::AsciiStrToLower(&folded);
    return folded;
  }
  icu::StringByteSink<std::string> sink(&folded);
  UErrorCode outcome = U_ZERO_ERROR;
  icu::CaseMap::utf8Fold(0, {text.data(), static_cast<std::int32_t>(text.size())}, sink, nullptr, outcome);
  return folded;
}

bool is_utf8(std::string_view text) {
  return google::protobuf::internal::IsStructurallyValidUTF8(text.data(), static_cast<int>(text.size()));
}

bool is_printable_ascii(std::string_view text) {
  // Without an early exit the loop is vectorised.
  unsigned char highest = 0;
  for (const char c : text)
    highest = std::max(highest, static_cast<unsigned char>(c - ' '));
  return highest <= '~' - ' ';
}

bool has_control_character(std::string_view text) {
  unsigned char previous = 0;
  for (const unsigned char byte : text) {
    if (byte < ' ' || byte == 0x7f || (previous == 0xc2 && byte < 0xa0))
      return true;
    previous = byte;
  }
  return false;
}

}  // namespace vitrine::catalog
