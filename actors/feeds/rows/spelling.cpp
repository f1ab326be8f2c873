#include "actors/feeds/rows/spelling.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "actors/catalog/values/text.hpp"

namespace vitrine::feeds {
namespace {

constexpr auto wide_blanks =
    std::to_array<std::string_view>({"\u00a0", "\u2009", "\u200b", "\u202f", "\u3000", "\ufeff"});

bool is_ascii_blank(char c) {
  return c == ' ' || c == '\t' || c == '\n' || c == '\r';
}

std::size_t leading_blank_bytes(std::string_view text) {
  if (text.empty() || (text.front() & 0x80) == 0)
    return !text.empty() && is_ascii_blank(text.front()) ? 1 : 0;
  for (const auto blank : wide_blanks)
    if (text.front() == blank.front() && text.starts_with(blank))
      return blank.size();
  return 0;
}

std::size_t trailing_blank_bytes(std::string_view text) {
  if (text.empty() || (text.back() & 0x80) == 0)
    return !text.empty() && is_ascii_blank(text.back()) ? 1 : 0;
  for (const auto blank : wide_blanks)
    if (text.back() == blank.back() && text.ends_with(blank))
      return blank.size();
  return 0;
}

/// The words of `name` in lower case, with `glue` between them. A plus counts as a letter, as in "A++".
std::string join_words(std::string_view name, std::string_view glue) {
  const std::string folded = catalog::fold_case(name);
  std::string joined;
  bool after_gap = false;
  for (std::string_view rest = folded; !rest.empty();) {
    const char c = rest.front();
    const auto blank_bytes = leading_blank_bytes(rest);
    const bool in_word = is_letter(c) || is_digit(c) || c == '+' || ((c & 0x80) != 0 && blank_bytes == 0);
    if (in_word) {
      if (after_gap && !joined.empty())
        joined += glue;
      joined += c;
    }
    after_gap = !in_word;
    rest.remove_prefix(std::max<std::size_t>(blank_bytes, 1));
  }
  return joined;
}

}  // namespace

tl::unexpected<flaw> flawed(std::string_view code, std::string_view text, std::string_view complaint) {
  return tl::unexpected<flaw>({code, fmt::format("{} {}", in_quotes(text), complaint)});
}

bool starts_with_any_case(std::string_view text, std::string_view prefix) {
  return std::ranges::equal(text.substr(0, prefix.size()), prefix, {}, to_lower);
}

std::string_view trim_slowly(std::string_view text) {
  while (const auto bytes = leading_blank_bytes(text))
    text.remove_prefix(bytes);
  while (const auto bytes = trailing_blank_bytes(text))
    text.remove_suffix(bytes);
  return text;
}

std::string_view first_bytes(std::string_view text, std::size_t most) {
  std::size_t size = std::min(text.size(), most);
  while (size > 0 && size < text.size() && (text[size] & 0xc0) == 0x80)
    --size;
  return text.substr(0, size);
}

std::string in_quotes(std::string_view text) {
  std::string shown(first_bytes(text, 80));
  std::ranges::replace_if(shown, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return fmt::format("\"{}{}\"", shown, shown.size() < text.size() ? "..." : "");
}

std::string name_key(std::string_view name) {
  return join_words(name, "");
}

std::string attribute_name(std::string_view column) {
  return join_words(clean_text(column).text, "_");
}

bool is_clean(std::string_view text) {
  // Without an early exit the loop is vectorised. 0xef starts U+FFFE and U+FFFF, among others.
  unsigned char suspect = 0;
  for (const unsigned char c : text)
    suspect |= static_cast<unsigned char>((c < ' ') & (c != '\n') & (c != '\t')) | (c == 0xef);
  return suspect == 0;
}

cleaned_text clean_text(std::string_view text) {
  cleaned_text cleaned;
  while (!text.empty()) {
    const auto c = static_cast<unsigned char>(text.front());
    const bool is_noncharacter = text.starts_with("\xef\xbf\xbe") || text.starts_with("\xef\xbf\xbf");
    if (c == '\r') {
      if (!text.starts_with("\r\n"))
        cleaned.text += '\n';
    } else if (is_noncharacter || (c < ' ' && c != '\n' && c != '\t')) {
      cleaned.text += ' ';
      cleaned.had_control_characters = true;
    } else {
      cleaned.text += text.front();
    }
    text.remove_prefix(is_noncharacter ? 3 : 1);
  }
  cleaned.text = std::string(trim(cleaned.text));
  return cleaned;
}

}  // namespace vitrine::feeds
