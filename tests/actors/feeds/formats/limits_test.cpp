#include <cstring>

#include "tests/actors/feeds/formats/reading.hpp"

namespace vitrine::feeds {
namespace {

void expect_refusal(const feed_file& file, const config::feed_limits& limits, const std::string& setting) {
  recording_sink sink;
  const status outcome = read_records(file, {.limits = limits}, sink);
  ASSERT_THAT(test::failure(outcome), HasSubstr("`feeds." + setting + "`"));
  EXPECT_EQ(outcome.error().code, errc::too_large);
}

void expect_refusal(std::string_view bytes, const config::feed_limits& limits, const std::string& setting) {
  SCOPED_TRACE(bytes.substr(0, 40));
  expect_refusal(file_in_memory(bytes), limits, setting);
}

TEST(Limits, FileSizeIsRefusedWithoutReading) {
  expect_refusal(feed_file{.size = 9 * config::gib}, {}, "max_file_bytes");
}

TEST(Limits, UnpackedSizeIsSummedOverMembers) {
  const std::string table = "id\n" + repeated("A\n", 300);
  expect_refusal(compressed("gzip", table + table), {.max_unpacked_bytes = 1000}, "max_unpacked_bytes");
  expect_refusal(archived("zip", {{"a", table}, {"b", table}}), {.max_unpacked_bytes = 1000},
                 "max_unpacked_bytes");
}

TEST(Limits, UnpackRatioStopsABomb) {
  const std::string spaces = compressed("zstd", std::string(4 * config::mib, ' '));
  expect_refusal(compressed("zstd", "[") + repeated(spaces, 200), {}, "max_unpack_ratio");
}

TEST(Limits, MembersAreCounted) {
  for (const char* format : {"zip", "ustar"})
    expect_refusal(archived(format, member_list(3, {"a", "id\n"})), {.max_archive_members = 2},
                   "max_archive_members");
}

TEST(Limits, LayersOfPackagingAreCounted) {
  std::string file = "id\nA\n";
  for (int layer = 0; layer < 4; ++layer)
    file = compressed("gzip", file);
  EXPECT_THAT(rows_of(file), ElementsAre("2: id=A"));
  EXPECT_THAT(error_of(compressed("gzip", file)), HasSubstr("more than 4 times"));
}

TEST(Limits, EndlessRowIsRefusedAfterLittleReading) {
  for (const std::string_view start : {"", "id\n", "id\n\"", R"([{"id":")", "{\"id\":1", "<feed><entry><id>",
                                       "<feed><entry><id><![CDATA[", "<feed><!--"}) {
    SCOPED_TRACE(start);
    std::uint64_t bytes_read = 0;
    const auto read = [&](std::uint64_t offset, std::span<char> buffer) -> result<std::size_t> {
      std::memset(buffer.data(), '1', buffer.size());
      start.substr(std::min<std::size_t>(offset, start.size())).copy(buffer.data(), buffer.size());
      bytes_read += buffer.size();
      return buffer.size();
    };
    expect_refusal(feed_file{config::gib, read}, {.max_row_bytes = config::mib}, "max_row_bytes");
    EXPECT_LT(bytes_read, 5 * config::mib);
  }
}

TEST(Limits, RowSizeHoldsInAWorkbook) {
  const workbook_parts book{.rows = "<row>" + repeated("<c t='s'><v>0</v></c>", 5) + "</row>",
                            .strings = "<si><t>" + std::string(300, 'x') + "</t></si>"};
  expect_refusal(book.packed(), {.max_row_bytes = 1000}, "max_row_bytes");
}

TEST(Limits, ColumnsAreCountedInEveryFormat) {
  for (const std::string& file : {std::string("id,a,b,c\n"), std::string(R"([{"a":1,"b":1},{"c":1,"d":1}])"),
                                  std::string("<feed><entry><a/><b/><c/><d/></entry></feed>"),
                                  workbook_parts{.rows = "<row><c r='D1'><v>1</v></c></row>"}.packed()})
    expect_refusal(file, {.max_columns = 3}, "max_columns");
  EXPECT_THAT(rows_of("id,a,b,,,\nA,,,,,", {.limits = {.max_columns = 3}}), ElementsAre("2: id=A"));
}

TEST(Limits, NestingIsCounted) {
  expect_refusal(repeated("[", 100'000), {}, "max_nesting");
  expect_refusal("<feed><entry>" + repeated("<a>", 100'000), {}, "max_nesting");
}

TEST(Limits, WhatIsHeldForLookUpIsCounted) {
  const std::string book = workbook_parts{.strings = repeated("<si><t>0123456789</t></si>", 100)}.packed();
  expect_refusal(book, {.max_lookup_bytes = 1000}, "max_lookup_bytes");
  expect_refusal(compressed("gzip", workbook_parts().packed()), {.max_lookup_bytes = 100},
                 "max_lookup_bytes");
}

}  // namespace
}  // namespace vitrine::feeds
