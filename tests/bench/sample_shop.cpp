#include "tests/bench/sample_shop.hpp"

#include <cmath>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

namespace vitrine::bench {
namespace {

constexpr std::size_t vocabulary_size = 50'000;
/// The first words of the vocabulary, which titles leave out.
constexpr std::size_t small_words = 12;
constexpr auto real_words =
    "the and with for of a in to is from your on set steel large small cotton wooden kitchen glass pack "
    "black white "
    "classic premium handmade durable soft light modern table lamp chair cover bag bottle storage outdoor "
    "garden "
    "ceramic leather linen oak stainless round square portable adjustable easy clean design quality fits "
    "home "
    "office travel gift organic wireless waterproof vintage compact café crème 12\" 500ml 2-piece";
constexpr std::string_view syllables[] = {
    "al",  "ben", "ca",  "dor", "el", "fi",  "gra", "hol", "in",  "jo", "ker", "la", "mon", "ne", "or", "pli",
    "qua", "ro",  "sta", "ti",  "ul", "ver", "wi",  "xe",  "yar", "zo", "ing", "er", "ton", "ly", "es", "an"};
constexpr std::string_view colours[] = {"Black", "White", "Grey",  "Navy",
                                        "Red",   "Green", "Beige", "Blue/White"};
constexpr std::string_view departments[] = {"Home & Garden",   "Kitchen & Dining", "Furniture",
                                            "Electronics",     "Sporting Goods",   "Toys & Games",
                                            "Office Supplies", "Apparel"};

template <std::size_t Size>
std::string_view pick(dice& random, const std::string_view (&choices)[Size]) {
  return choices[random.below(Size)];
}

/// From `first` up to `limit`, each about as likely as the inverse of its rank.
std::size_t zipf(dice& random, std::size_t first, std::size_t limit) {
  const auto uniform = static_cast<double>(random.next() >> 11) * 0x1p-53;
  const auto low = static_cast<double>(first + 1);
  return static_cast<std::size_t>(low * std::pow(static_cast<double>(limit) / low, uniform)) - 1;
}

std::string capitalise(std::string text) {
  text[0] = absl::ascii_toupper(text[0]);
  return text;
}

std::string gtin(std::uint64_t number) {
  auto digits = fmt::format("{}", 400'000'000'000 + number * 7919 % 40'000'000'000);
  int sum = 0;
  for (std::size_t i = 0; i < digits.size(); ++i)
    sum += (digits[i] - '0') * (i % 2 == 0 ? 1 : 3);
  return digits + std::to_string((10 - sum % 10) % 10);
}

}  // namespace

std::uint64_t dice::next() {
  auto bits = state_ += 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

sample_shop::sample_shop(std::uint64_t seed)
    : seed_(dice(seed).next()), vocabulary_(std::vector<std::string>(absl::StrSplit(real_words, ' '))) {
  dice random(seed_);
  while (vocabulary_.size() < vocabulary_size) {
    auto& word = vocabulary_.emplace_back();
    for (auto left = vocabulary_.size() < 500 ? 2 : 3 + random.below(2); left > 0; --left)
      word += pick(random, syllables);
  }
}

std::string sample_shop::words(dice& random, std::uint64_t count, bool capitalised) const {
  std::string text;
  for (; count > 0; --count) {
    const auto& word = vocabulary_[zipf(random, capitalised ? small_words : 0, vocabulary_size)];
    text += capitalised ? capitalise(word) : word;
    text += count > 1 ? " " : "";
  }
  return text;
}

std::string sample_shop::description(dice& random) const {
  std::string text;
  for (const auto length = 156 + random.below(220); text.size() < length;) {
    text += text.empty() ? "" : " ";
    text += capitalise(words(random, 4 + random.below(6), false));
    if (random.below(2) == 0)
      text += ", " + words(random, 3 + random.below(4), false);
    text += '.';
  }
  return text;
}

sample_row sample_shop::row(std::uint64_t number, bool changed) const {
  dice random(dice(seed_ + number).next());
  const auto id = fmt::format("SKU-{:08}", number);
  const auto brand = capitalise(vocabulary_[500 + zipf(random, 0, 2000)]);
  const auto name = words(random, 3 + random.below(4), true);
  const auto slug =
      absl::StrReplaceAll(absl::AsciiStrToLower(name), {{" ", "-"}, {"\"", ""}, {"é", "e"}, {"è", "e"}});
  const auto colour = pick(random, colours);
  const auto cents = 100 * zipf(random, 3, 900) + (changed ? 49 : 99);
  // A braced list is evaluated in order, so these draws are too.
  return {id,
          fmt::format("{} {} {}", brand, name, colour),
          description(random),
          fmt::format("https://www.shop.example/p/{}-{}", slug, number),
          fmt::format("https://images.shop.example/{:016x}.jpg", random.next()),
          fmt::format("{}.{:02} USD", cents / 100, cents % 100),
          random.below(20) == 0 ? "out_of_stock" : "in_stock",
          brand,
          gtin(number),
          random.below(50) == 0 ? "refurbished" : "new",
          fmt::format("{} > {}", departments[number % std::size(departments)],
                      capitalise(vocabulary_[100 + random.below(300)])),
          std::string(colour)};
}

}  // namespace vitrine::bench
