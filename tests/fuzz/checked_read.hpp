#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include <unicode/ustring.h>

#include "actors/feeds/formats/records.hpp"

namespace vitrine::feeds {

inline void require(bool holds) {
  if (!holds)
    std::abort();
}

inline void require_utf8(std::string_view text) {
  UErrorCode code = U_ZERO_ERROR;
  u_strFromUTF8(nullptr, 0, nullptr, text.data(), static_cast<std::int32_t>(text.size()), &code);
  require(code != U_INVALID_CHAR_FOUND);
}

/// Aborts when a reader breaks a promise of records.hpp.
class checking_sink final : public record_sink {
 public:
  unsigned header_score(std::span<const std::string_view> names) override {
    return static_cast<unsigned>(std::ranges::count(names, "id"));
  }

  status begin(record_format /*format*/, std::string_view member) override {
    require_utf8(member);
    columns_ = 0;
    return {};
  }

  status column(std::string_view name) override {
    require_utf8(name);
    ++columns_;
    return {};
  }

  status add(const record& next) override {
    require(next.line > 0);
    for (const cell& value : next.cells) {
      require(value.column < columns_ && !value.text.empty());
      require_utf8(value.text);
    }
    return {};
  }

  status end() override { return {}; }

 private:
  std::uint32_t columns_ = 0;
};

/// Small enough for a fuzzer to reach.
constexpr config::feed_limits fuzz_limits{.max_unpacked_bytes = config::mib,
                                          .max_archive_members = 16,
                                          .max_row_bytes = 2048,
                                          .max_columns = 64,
                                          .max_nesting = 12,
                                          .max_lookup_bytes = 64 * config::kib};

inline std::string fuzz_input(const std::uint8_t* data, std::size_t size) {
  return {data, data + size};
}

inline void checked_read(std::string_view bytes, format_options options = {}) {
  options.limits = fuzz_limits;
  checking_sink sink;
  if (const status outcome = read_records(file_in_memory(bytes), options, sink); !outcome)
    require_utf8(outcome.error().detail());
}

}  // namespace vitrine::feeds
