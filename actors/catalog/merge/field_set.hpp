#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>

namespace vitrine::catalog {

/// Top-level fields of `pb::Product`, by number.
struct field_set {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  static constexpr int capacity = 128;

  constexpr void add(int number) { (number < 64 ? low : high) |= std::uint64_t{1} << (number % 64); }
  constexpr bool has(int number) const { return ((number < 64 ? low : high) >> (number % 64) & 1) != 0; }
  constexpr bool empty() const { return (low | high) == 0; }

  constexpr field_set operator|(field_set other) const { return {low | other.low, high | other.high}; }
  constexpr field_set operator&(field_set other) const { return {low & other.low, high & other.high}; }
  constexpr field_set operator-(field_set other) const { return {low & ~other.low, high & ~other.high}; }
};

/// A set of mask paths: whole fields, and single attributes. The path `attributes` covers every attribute.
class path_set {
 public:
  path_set() = default;

  template <class Paths>
  explicit path_set(const Paths& paths) {
    for (const auto& path : paths)
      add(path);
  }

  /// Ignores what is not a path.
  void add(std::string_view path);

  bool covers(int number, std::string_view attribute) const {
    return fields_.has(number) || (!attribute.empty() && attributes_.contains(attribute));
  }
  bool covers(std::string_view path) const;

  field_set fields() const { return fields_; }
  bool empty() const { return fields_.empty() && attributes_.empty(); }

 private:
  field_set fields_;
  std::set<std::string, std::less<>> attributes_;
};

}  // namespace vitrine::catalog
