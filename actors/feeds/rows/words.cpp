#include "actors/feeds/rows/words.hpp"

#include <algorithm>
#include <array>

#include "actors/feeds/rows/spelling.hpp"

namespace vitrine::feeds {
namespace {

constexpr word availability_words[] = {
    {"in_stock", "available limitedavailability onlineonly"},
    {"out_of_stock",
     "soldout unavailable notavailable notinstock nostock pending markassold instoreonly reserved"},
    {"preorder", "presale"},
    {"backorder", "onbackorder availablefororder madetoorder buildtoorder"},
    {"discontinued"},
};

constexpr word condition_words[] = {
    {"new", "newcondition"},
    {"refurbished", "refurbishedcondition"},
    {"used", "usedcondition usedlikenew usedgood usedfair preowned secondhand cpo openboxnew"},
};

constexpr word status_words[] = {
    {"active", "published publish enabled visible true yes 1"},
    {"draft", "staging pending"},
    {"hidden", "unlisted unpublished private inactive disabled false no 0"},
    {"archived", "deleted trash"},
};

constexpr word gender_words[] = {{"male", "men mens man"}, {"female", "women womens woman"}, {"unisex"}};

constexpr word age_words[] = {{"newborn"}, {"infant"},          {"toddler"}, {"kids", "kid child children"},
                              {"teen"},    {"adult", "adults"}, {"all_ages"}};

constexpr word size_type_words[] = {{"regular"}, {"petite"}, {"maternity"},    {"big"},
                                    {"tall"},    {"plus"},   {"big_and_tall"}, {"oversize"}};

constexpr word size_system_words[] = {{"US"}, {"UK"}, {"EU"}, {"DE"},        {"FR"}, {"JP"},
                                      {"CN"}, {"IT"}, {"BR"}, {"MEX", "mx"}, {"AU"}};

constexpr word energy_words[] = {{"A+++"}, {"A++"}, {"A+"}, {"A"}, {"B"}, {"C"}, {"D"}, {"E"}, {"F"}, {"G"}};

constexpr word flag_words[] = {{"yes", "y true 1"}, {"no", "n false 0"}};

/// Whether `text` is `value` but for letter case and the marks between words. It allocates nothing.
bool spells(std::string_view text, std::string_view value) {
  return std::ranges::equal(text, value, [](char written, char stored) {
    return stored == '_' ? written == '_' || written == ' ' : to_lower(written) == to_lower(stored);
  });
}

bool lists_spelling(std::string_view spellings, std::string_view key) {
  while (!spellings.empty()) {
    const auto next = spellings.substr(0, spellings.find(' '));
    if (next == key)
      return true;
    spellings.remove_prefix(std::min(next.size() + 1, spellings.size()));
  }
  return false;
}

}  // namespace

vocabulary vocabulary_of(std::string_view field) {
  constexpr auto by_field = std::to_array<std::pair<std::string_view, vocabulary>>({
      {"availability", availability_words},
      {"condition", condition_words},
      {"status", status_words},
      {"gender", gender_words},
      {"age_group", age_words},
      {"size_type", size_type_words},
      {"size_system", size_system_words},
      {"energy_efficiency_class", energy_words},
      {"min_energy_efficiency_class", energy_words},
      {"max_energy_efficiency_class", energy_words},
  });
  for (const auto& [name, words] : by_field)
    if (name == field)
      return words;
  return {};
}

std::optional<std::string_view> read_word(vocabulary words, std::string_view text) {
  for (const auto& next : words)
    if (spells(text, next.value))
      return next.value;
  constexpr std::string_view schema = "schema.org/";
  if (const auto at = text.find(schema); at != std::string_view::npos)
    text.remove_prefix(at + schema.size());
  // The key would drop a sign, and take -1 for 1.
  if (text.starts_with('-') || text.starts_with('<') || text.starts_with('>') || text.starts_with('!'))
    return std::nullopt;
  const auto key = name_key(text);
  for (const auto& next : words)
    if (lists_spelling(next.spellings, key))
      return next.value;
  for (const auto& next : words)
    if (key == name_key(next.value))
      return next.value;
  return std::nullopt;
}

std::string list_words(vocabulary words) {
  std::string listed;
  for (const auto& next : words) {
    if (!listed.empty())
      listed += &next == &words.back() ? " or " : ", ";
    listed += next.value;
  }
  return listed;
}

std::optional<bool> read_flag(std::string_view text) {
  const auto value = read_word(flag_words, text);
  return value ? std::optional(*value == "yes") : std::nullopt;
}

std::optional<bool> is_positive_count(std::string_view text) {
  const bool is_negative = text.starts_with('-');
  const bool is_lower_bound = text.starts_with('>');
  text = trim(text.substr(is_negative || is_lower_bound ? 1 : 0));
  if (text.ends_with('+'))
    text.remove_suffix(1);
  if (text.empty() || !is_digit(text.front()) ||
      text.find_first_not_of("0123456789., ") != std::string_view::npos)
    return std::nullopt;
  return is_lower_bound || (!is_negative && text.find_first_of("123456789") != std::string_view::npos);
}

}  // namespace vitrine::feeds
