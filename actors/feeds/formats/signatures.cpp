#include "actors/feeds/formats/signatures.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include "actors/feeds/formats/text.hpp"

namespace vitrine::feeds {
namespace {

using namespace std::string_view_literals;

struct foreign_signature {
  std::string_view magic;
  std::string_view looks_like;
  std::string_view cure;
};

constexpr std::string_view send_a_feed = "Send CSV, TSV, XML, JSON, JSON Lines or xlsx";
constexpr std::string_view pack_otherwise = "Pack it with gzip, bzip2, zstd, zip or tar";

constexpr foreign_signature foreign_signatures[] = {
    {"%PDF-", "a PDF document", send_a_feed},
    {"{\\rtf", "an RTF document", send_a_feed},
    {"\x89PNG", "a PNG image", send_a_feed},
    {"\xFF\xD8\xFF", "a JPEG image", send_a_feed},
    {"GIF89a", "a GIF image", send_a_feed},
    {"PAR1\x15", "a Parquet table", send_a_feed},
    {"SQLite format 3\0"sv, "an SQLite database", send_a_feed},
    {"\xD0\xCF\x11\xE0", "a legacy .xls workbook, or one with a password",
     "Save it as .xlsx without a password, or as CSV"},
    {"7z\xBC\xAF", "a 7z archive", pack_otherwise},
    {"Rar!\x1A", "a RAR archive", pack_otherwise},
    {"\xFD\x37zXZ", "an xz file", pack_otherwise},
    {"\x04\x22\x4D\x18", "an LZ4 file", pack_otherwise},
};

bool has_at(std::string_view head, std::size_t offset, std::string_view magic) {
  return head.size() >= offset && head.substr(offset).starts_with(magic);
}

bool is_zstd(std::string_view head) {
  const bool skippable_frame = has_at(head, 1, "\x2A\x4D\x18") && (head[0] & 0xF0) == 0x50;
  return skippable_frame || head.starts_with("\x28\xB5\x2F\xFD");
}

/// Looks at the first tag, past any XML declaration and comments.
bool is_web_page(std::string_view text) {
  while (text.starts_with("<?") || text.starts_with("<!--")) {
    const std::string_view closer = text[1] == '?' ? "?>" : "-->";
    const std::size_t end = text.find(closer);
    if (end == std::string_view::npos)
      return false;
    text = without_blanks(text.substr(end + closer.size()));
  }
  const std::string tag = absl::AsciiStrToLower(std::string(text.substr(0, 16)));
  return std::ranges::any_of(
      std::array{"<!doctype html", "<html", "<head>", "<body", "<h1>", "<br>", "<br ", "<script", "<meta "},
      [&](const char* start) { return tag.starts_with(start); });
}

/// A title such as "[Export]" above a table is not JSON.
bool is_json(std::string_view text) {
  if (text[0] != '{' && text[0] != '[')
    return false;
  const std::string_view rest = without_blanks(text.substr(1));
  const std::string_view followers = text[0] == '{' ? "\"}" : "{[]\"";
  return rest.empty() || followers.find(rest[0]) != std::string_view::npos;
}

}  // namespace

result<packaging> recognise_packaging(std::string_view head) {
  if (head.empty())
    return empty_file();
  if (head.starts_with("\x1F\x8B"))
    return packaging::gzip;
  if (head.starts_with("BZh") && (has_at(head, 4, "1AY&SY") || has_at(head, 4, "\x17\x72\x45\x38")))
    return packaging::bzip2;
  if (is_zstd(head))
    return packaging::zstd;
  if (head.starts_with("PK\x03\x04") || head.starts_with("PK\x05\x06"))
    return packaging::zip;
  if (has_at(head, 257, "ustar\0"sv) || has_at(head, 257, "ustar  \0"sv))
    return packaging::tar;
  for (const foreign_signature& signature : foreign_signatures) {
    if (head.starts_with(signature.magic))
      return fail(errc::invalid, fmt::format("The file looks like {}", signature.looks_like),
                  std::string(signature.cure));
  }
  return packaging::none;
}

result<record_format> recognise_text(std::string_view head) {
  const std::string_view text = without_blanks(head).substr(0, 4096);
  if (text.substr(0, 64).find('\0') != std::string_view::npos)
    return fail(errc::invalid, "The file looks like binary data, or like UTF-16 without a byte-order mark",
                "If it is text, set the feed's `encoding`, such as \"UTF-16LE\"");
  if (text.empty())
    return record_format::delimited;
  if (is_web_page(text))
    return fail(errc::invalid, "The file looks like an HTML page, such as an error or sign-in page",
                "Check that the address and the credentials lead to the feed itself");
  if (text[0] == '<')
    return record_format::xml;
  return is_json(text) ? record_format::json : record_format::delimited;
}

}  // namespace vitrine::feeds
