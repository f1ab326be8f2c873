#include "actors/feeds/formats/text.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include <fmt/format.h>
#include <re2/re2.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <unicode/utf8.h>

namespace vitrine::feeds {
namespace {

constexpr std::size_t first_window_bytes = std::size_t{128} * 1024;

using converter = icu::LocalUConverterPointer;

/// Null for an unknown name. The converter stops at bytes that do not fit, where ICU would substitute.
converter open_converter(const std::string& name) {
  // ICU takes any other name for the path of a file to load.
  static const RE2 plain_name("[A-Za-z0-9][A-Za-z0-9 _.:+-]{0,50}");
  if (!RE2::FullMatch(name, plain_name))
    return converter();
  UErrorCode code = U_ZERO_ERROR;
  converter opened(ucnv_open(name.c_str(), &code));
  ucnv_setToUCallBack(opened.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &code);
  return opened;
}

/// The length of the longest start of `text` that is valid UTF-8.
std::size_t valid_utf8_bytes(std::string_view text) {
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  const std::size_t size = text.size();
  std::size_t at = 0;
  while (at < size) {
    std::array<std::uint64_t, 4> block{};
    if (size - at >= sizeof block) {
      std::memcpy(block.data(), bytes + at, sizeof block);
      if (((block[0] | block[1] | block[2] | block[3]) & 0x8080'8080'8080'8080) == 0) {
        at += sizeof block;
        continue;
      }
    }
    for (const std::size_t stop = std::min(size, at + sizeof block); at < stop;) {
      const std::size_t start = at;
      UChar32 character = 0;
      U8_NEXT(bytes, at, size, character);  // NOLINT(bugprone-inc-dec-in-conditions): ICU's macro.
      if (character < 0)
        return start;
    }
  }
  return size;
}

struct chosen_encoding {
  std::string name;
  std::size_t mark_bytes = 0;
  /// For bytes that do not fit.
  std::string_view cure;
};

result<chosen_encoding> choose_encoding(std::string_view head, const std::string& setting) {
  UErrorCode code = U_ZERO_ERROR;
  std::int32_t mark_bytes = 0;
  const char* marked =
      ucnv_detectUnicodeSignature(head.data(), static_cast<std::int32_t>(head.size()), &mark_bytes, &code);
  // UTF-7's mark is plain text, and the other schemes that ICU knows are not used for files.
  if (marked != nullptr && std::string_view(marked).starts_with("UTF-") && marked[4] != '7')
    return chosen_encoding{marked, static_cast<std::size_t>(mark_bytes),
                           "The file's byte-order mark wins over the feed's `encoding`, so correct the file"};

  static const RE2 declaration(R"(^\s*<\?xml\s[^>]*?encoding\s*=\s*["']([\w.:-]+)["'])", RE2::Latin1);
  std::string declared;
  if (!RE2::PartialMatch(head, declaration, &declared))
    return chosen_encoding{setting.empty() ? "UTF-8" : setting, 0,
                           "Set the feed's `encoding` to the one the file is in, such as \"windows-1252\""};
  const converter known = open_converter(declared);
  if (known.isNull() || ucnv_getMinCharSize(known.getAlias()) > 1)
    return fail(errc::invalid,
                fmt::format("The XML declaration on line 1 names the encoding \"{}\", which {}",
                            excerpt(declared), known.isNull() ? "is unknown" : "the file is not in"),
                "Correct the declaration");
  return chosen_encoding{declared, 0,
                         "The XML declaration wins over the feed's `encoding`, so correct the declaration"};
}

}  // namespace

/// Turns a stream into UTF-8. What is UTF-8 already passes untouched, for the window to validate in place.
class text_window::decoder {
 public:
  struct progress {
    std::size_t bytes = 0;
    /// Whether bytes that do not fit come next.
    bool stuck = false;
  };

  decoder(byte_stream& source, chosen_encoding encoding)
      : source_(source), encoding_(std::move(encoding)), from_(open_converter(encoding_.name)) {}

  bool converts() const { return ucnv_getType(from_.getAlias()) != UCNV_UTF8; }

  /// Falls short of `room` only at the end, or when stuck.
  result<progress> fill(std::span<char> room) {
    if (!converts())
      return progress{VITRINE_TRY(source_.read_fully(room))};
    raw_.resize(first_window_bytes);
    char* out = room.data();
    while (!flushed_) {
      if (next_ == raw_end_ && !drained_) {
        next_ = raw_.data();
        raw_end_ = next_ + VITRINE_TRY(source_.read(raw_));
        drained_ = next_ == raw_end_;
      }
      UErrorCode code = U_ZERO_ERROR;
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &out, room.data() + room.size(), &next_, raw_end_,
                     pivot_.data(), &pivot_read_, &pivot_written_, pivot_.data() + pivot_.size(), 0,
                     static_cast<UBool>(drained_), &code);
      if (U_FAILURE(code))
        return progress{static_cast<std::size_t>(out - room.data()), code != U_BUFFER_OVERFLOW_ERROR};
      flushed_ = drained_;
    }
    return progress{static_cast<std::size_t>(out - room.data())};
  }

  /// `before` is the valid text that starts on `line`. Some more may have stopped halfway through ICU.
  tl::unexpected<error> misfit(std::uint64_t line, std::string before) const {
    icu::UnicodeString(pivot_read_, static_cast<std::int32_t>(pivot_written_ - pivot_read_))
        .toUTF8String(before);
    line += count_line_breaks(before);
    return fail(errc::invalid, fmt::format("Line {} has bytes that are not valid {}", line, encoding_.name),
                std::string(encoding_.cure));
  }

 private:
  byte_stream& source_;
  chosen_encoding encoding_;
  converter from_;
  converter to_ = open_converter("UTF-8");
  std::vector<char> raw_;
  const char* next_ = nullptr;
  const char* raw_end_ = nullptr;
  std::array<UChar, 2048> pivot_{};
  UChar* pivot_read_ = pivot_.data();
  UChar* pivot_written_ = pivot_.data();
  bool drained_ = false;
  bool flushed_ = false;
};

std::uint64_t count_line_breaks(std::string_view text) {
  std::uint64_t count = 0;
  for (std::size_t at = text.find('\n'); at != std::string_view::npos; at = text.find('\n', at + 1))
    ++count;
  for (std::size_t at = text.find('\r'); at != std::string_view::npos; at = text.find('\r', at + 1))
    count += text.substr(at).starts_with("\r\n") ? 0 : 1;
  return count;
}

std::string excerpt(std::string_view bytes) {
  bytes = without_blanks(bytes).substr(0, 200);
  std::string text;
  icu::UnicodeString::fromUTF8({bytes.data(), static_cast<std::int32_t>(bytes.size())}).toUTF8String(text);
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' '; }, ' ');
  return text;
}

tl::unexpected<error> empty_file() {
  return fail(errc::invalid, "The file is empty", "To list no products, send a header with no rows");
}

status check_encoding(const std::string& name) {
  if (!name.empty() && open_converter(name).isNull())
    return fail(errc::invalid, fmt::format("The feed's `encoding`, \"{}\", is unknown", excerpt(name)),
                R"(Use a name such as "UTF-8", "windows-1252" or "Shift_JIS")");
  return {};
}

text_window::text_window(std::unique_ptr<decoder> source)
    : decoder_(std::move(source)), buffer_(first_window_bytes) {}

text_window::text_window(text_window&&) noexcept = default;

text_window::~text_window() = default;

result<text_window> text_window::open(byte_stream& source, std::string_view head,
                                      const std::string& encoding) {
  VITRINE_TRY(check_encoding(encoding));
  chosen_encoding chosen = VITRINE_TRY(choose_encoding(head, encoding));
  std::array<char, 4> mark{};
  VITRINE_TRY(source.read_fully(std::span(mark).first(chosen.mark_bytes)));
  text_window window(std::make_unique<decoder>(source, std::move(chosen)));
  VITRINE_TRY(window.extend());
  return window;
}

status text_window::extend() {
  std::memmove(buffer_.data(), buffer_.data() + start_, filled_ - start_);
  end_ -= start_;
  filled_ -= start_;
  start_ = 0;
  if (filled_ > buffer_.size() / 2)
    buffer_.resize(buffer_.size() * 2);

  const auto [bytes, stuck] = VITRINE_TRY(decoder_->fill(std::span(buffer_).subspan(filled_)));
  filled_ += bytes;
  last_ = filled_ < buffer_.size();
  end_ += valid_utf8_bytes({buffer_.data() + end_, filled_ - end_});
  if (stuck || filled_ - end_ >= (last_ ? 1 : U8_MAX_LENGTH))
    return decoder_->misfit(line_, std::string(text()));
  if (!last_ && text().ends_with('\r'))
    --end_;
  return {};
}

}  // namespace vitrine::feeds
