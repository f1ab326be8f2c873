#include "tests/actors/feeds/formats/reading.hpp"

namespace vitrine::feeds {
namespace {

TEST(Packaging, JoinsFramesThatFollowEachOther) {
  for (const char* filter : {"gzip", "bzip2", "zstd"}) {
    EXPECT_THAT(rows_of(compressed(filter, "id\nA") + compressed(filter, "1\nB\n")),
                ElementsAre("2: id=A1", "3: id=B"));
    EXPECT_EQ(rows_of(compressed(filter, "id\n" + repeated("ABCDEFGHIJKLMNO\n", 20'000))).size(), 20'000U);
  }
}

TEST(Packaging, FileCutAnywhereFails) {
  const std::string tar = archived("ustar", {{"a.csv", "id\nA\n"}, {"b.csv", "id\nB\n"}});
  for (const std::string& whole :
       {compressed("gzip", "id\nA\n"), compressed("bzip2", "id\nA\n"), compressed("zstd", "id\nA\n"),
        compressed("gzip", tar), archived("zip", {{"a.csv", "id\nA\n"}})}) {
    for (std::size_t size = 10; size < whole.size(); ++size)
      EXPECT_THAT(error_of(whole.substr(0, size)), HasSubstr("cut short")) << size << " of " << whole.size();
  }
  for (const std::size_t size : {514, 1024, 1100, 2048})
    EXPECT_THAT(error_of(tar.substr(0, size)), HasSubstr("cut short")) << size;
}

TEST(Packaging, WrongChecksumFails) {
  std::string gzip = compressed("gzip", "id\nA\n");
  gzip[gzip.size() - 8] ^= 1;
  EXPECT_THAT(error_of(gzip), HasSubstr("damaged"));

  std::string zip = archived("zip", {{"a.csv", "id\nA\n"}});
  zip[zip.find("PK\x07\x08") + 4] ^= 1;
  zip[zip.find("PK\x01\x02") + 16] ^= 1;
  EXPECT_THAT(error_of(zip), HasSubstr("damaged"));
}

TEST(Packaging, EachMemberIsAFileOfTheFeed) {
  for (const char* format : {"zip", "ustar"}) {
    const auto sink = read_all(archived(format, {{"feed/", ""},
                                                 {"feed/b.csv.gz", compressed("gzip", "id\nB\n")},
                                                 {"__MACOSX/feed/b", "junk"},
                                                 {"feed/.DS_Store", "junk"},
                                                 {"./a.json", R"([{"id":"A"}])"}}));
    EXPECT_THAT(sink.members, ElementsAre("feed/b.csv.gz", "./a.json"));
    EXPECT_THAT(sink.rows, ElementsAre("2: id=B", "1: id=A"));
  }
}

TEST(Packaging, ErrorNamesTheMember) {
  EXPECT_THAT(error_of(archived("zip", {{"a.csv", "id\nA\n"}, {"b.csv", ""}})),
              HasSubstr("empty, in \"b.csv\""));
  EXPECT_THAT(error_of(archived("zip", {{".hidden", "id\n"}})), HasSubstr("no files"));
}

TEST(Packaging, SaysWhatAnotherKindOfFileLooksLike) {
  EXPECT_THAT(error_of("\n<!DOCTYPE HTML><html><body>404"), HasSubstr("HTML page"));
  EXPECT_THAT(error_of("%PDF-1.7"), HasSubstr("PDF"));
  EXPECT_THAT(error_of("\xD0\xCF\x11\xE0\xA1\xB1"), HasSubstr(".xls"));
  EXPECT_THAT(error_of(std::string_view("i\0d\0", 4)), HasSubstr("UTF-16"));
  EXPECT_THAT(error_of(archived("zip", {{"META-INF/manifest.xml", "<a/>"}})), HasSubstr(".ods"));
}

TEST(Packaging, ErrorOfTheSinkIsReturnedAsItIs) {
  recording_sink sink;
  sink.verdict = fail(errc::invalid, "No id");
  const std::string zip = archived("zip", {{"a.csv", "id\n"}, {"b.csv", "id\n"}});
  EXPECT_EQ(test::failure(read_records(file_in_memory(zip), {}, sink)), "No id.");
  EXPECT_THAT(sink.members, ElementsAre("a.csv"));
}

TEST(Packaging, ErrorOfTheFileIsReturnedAsItIs) {
  recording_sink sink;
  const feed_file broken{10, [](std::uint64_t, std::span<char>) -> result<std::size_t> {
                           return fail(errc::io, "The disk failed");
                         }};
  EXPECT_EQ(test::failure(read_records(broken, {}, sink)), "The disk failed.");
}

}  // namespace
}  // namespace vitrine::feeds
