#pragma once

#include <string>
#include <string_view>

#include <tl/expected.hpp>

// What the readers of all kinds of value share.

namespace vitrine::feeds {

/// What is wrong with a value.
struct flaw {
  /// An issue's code.
  std::string_view code{};
  /// Whole sentences, with the cause and the cure.
  std::string message{};
};

template <class T>
using reading = tl::expected<T, flaw>;

/// A failed reading whose message is `text` in quotes, then `complaint`.
tl::unexpected<flaw> flawed(std::string_view code, std::string_view text, std::string_view complaint);

constexpr bool is_digit(char c) {
  return c >= '0' && c <= '9';
}

constexpr bool is_letter(char c) {
  return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

constexpr char to_lower(char c) {
  return is_letter(c) ? static_cast<char>(c | 0x20) : c;
}

constexpr char to_upper(char c) {
  return is_letter(c) ? static_cast<char>(c & ~0x20) : c;
}

/// Whether `text` starts with the lower-case `prefix`, in any case of ASCII.
bool starts_with_any_case(std::string_view text, std::string_view prefix);

std::string_view trim_slowly(std::string_view text);

/// Without white space at either end, no-break and zero-width spaces included.
inline std::string_view trim(std::string_view text) {
  const auto is_graphic = [](char c) { return c > ' ' && c <= '~'; };
  return !text.empty() && is_graphic(text.front()) && is_graphic(text.back()) ? text : trim_slowly(text);
}

/// As many whole characters from the start of `text` as fit in `most` bytes.
std::string_view first_bytes(std::string_view text, std::size_t most);

/// The start of `text` in quotes, for a message.
std::string in_quotes(std::string_view text);

/// What the spellings of a name share: "Sale Price", "sale_ price" and "salePrice" all give "saleprice".
std::string name_key(std::string_view name);

/// A column's name as an attribute's: "Fashion:Size" gives "fashion_size". Empty if it is all punctuation.
std::string attribute_name(std::string_view column);

/// Whether `clean_text` would surely leave `text` alone.
bool is_clean(std::string_view text);

struct cleaned_text {
  std::string text{};
  bool had_control_characters = false;
};

/// `text` as every export format can hold it: line ends become "\n", and what XML forbids becomes a space.
cleaned_text clean_text(std::string_view text);

}  // namespace vitrine::feeds
