#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

// The fields whose values come from a fixed list, and the spellings that feeds use for them.

namespace vitrine::feeds {

struct word {
  /// As a product holds it.
  std::string_view value;
  /// Its other spellings as `name_key` gives them, with spaces between.
  std::string_view spellings{};
};

using vocabulary = std::span<const word>;

/// The values that a field may take. Empty if any text will do.
vocabulary vocabulary_of(std::string_view field);

/// The value that `text` spells, in any letter case or spacing, or as a schema.org URL.
std::optional<std::string_view> read_word(vocabulary words, std::string_view text);

/// "a, b or c".
std::string list_words(vocabulary words);

/// Reads yes and no, true and false, 1 and 0.
std::optional<bool> read_flag(std::string_view text);

/// Whether a count such as "12", "50+", ">5" or "-1" is above zero.
std::optional<bool> is_positive_count(std::string_view text);

}  // namespace vitrine::feeds
