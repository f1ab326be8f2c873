#include <zlib.h>

#include "tests/system/shop.hpp"

namespace vitrine::test {
namespace {

std::string gzip_member(std::string_view text) {
  const temp_folder folder;
  const std::string path = folder / "member.gz";
  auto* file = gzopen(path.c_str(), "wb9");
  gzwrite(file, text.data(), static_cast<unsigned>(text.size()));
  gzclose(file);
  return read_file(path);
}

/// A few megabytes that unpack to `start`, then to two gigabytes of `filler`.
std::string endless(std::string_view start, std::string_view filler) {
  std::string piece;
  while (piece.size() < 8 << 20)
    piece += filler;
  auto file = gzip_member(start);
  const auto member = gzip_member(piece);
  for (int i = 0; i < 256; ++i)
    file += member;
  return file;
}

TEST(FeedLimits, EachIsRefusedByNameInLittleMemory) {
  const node_process node({"--set", "feeds.max_unpacked_bytes=67108864"});
  stock_shop(node);
  const auto before = all_products(node);
  for (const auto& [file, limit] :
       {std::pair{endless("id,title\nA,", "a"), "feeds.max_row_bytes"},
        {endless("id,title\n", "\n"), "feeds.max_unpacked_bytes"},
        {endless("<rss><channel><item><title>", "a"), "feeds.max_row_bytes"},
        {endless("<rss><channel><item>", "<a>"), "feeds.max_nesting"},
        {endless(R"([{"id": "A", "a": )", "["), "feeds.max_nesting"},
        {endless("id,title\nA" + std::string(5000, ',') + "x\n", "\n"), "feeds.max_columns"}}) {
    const auto ended = run(node, main_feed, file);
    EXPECT_EQ(ended["/state"], "failed") << limit;
    EXPECT_THAT(ended.body, HasSubstr(limit));
  }
  EXPECT_EQ(all_products(node), before);
  EXPECT_LT(node.peak_memory_bytes(), 256 << 20);
}

}  // namespace
}  // namespace vitrine::test
