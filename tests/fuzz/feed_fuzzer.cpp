#include "actors/feeds/formats/table.hpp"
#include "actors/feeds/formats/worksheet.hpp"
#include "tests/fuzz/checked_read.hpp"

// One program for every reader: VITRINE_FUZZ_TARGET names the function below that an executable runs.

namespace vitrine::feeds::fuzz {

/// Anything at all: recognition, encodings, compression and archives.
void file(const std::string& input) {
  checked_read(input, {.encoding = input.size() % 4 == 0 ? "Shift_JIS" : ""});
}

void delimited(const std::string& input) {
  const std::string delimiter(1, ",\t;|"[input.size() % 4]);
  checked_read("id" + delimiter + "a" + delimiter + "b\n" + input);
}

void xml(const std::string& input) {
  checked_read("<feed xmlns:g='http://base.google.com/ns/1.0'><entry>" + input + "</entry></feed>");
  checked_read("<" + input, {.item_path = input.size() % 2 == 0 ? "a" : ""});
}

void json(const std::string& input) {
  checked_read("[{\"" + input);
  checked_read("{\"" + input, {.item_path = input.size() % 2 == 0 ? "a" : ""});
}

/// A sheet's rows, without the zip whose checksums would stop the fuzzer. The first line is a number format.
void worksheet(const std::string& input) {
  class text_stream final : public byte_stream {
   public:
    explicit text_stream(std::string text) : text_(std::move(text)) {}

    result<std::size_t> read(std::span<char> buffer) override {
      const std::size_t count = text_.copy(buffer.data(), buffer.size());
      text_.erase(0, count);
      return count;
    }

   private:
    std::string text_;
  };

  const std::string code = input.substr(0, input.find('\n'));
  const workbook_lookups lookups{"idé", {2, 2, 4}, {number_format::from_code(code)}, input.size() % 2 == 0};
  text_stream stream("<s><row><c t='s'><v>0</v></c></row><row><c><v>" + input.substr(code.size()) +
                     "</v></c></row></s>");
  checking_sink sink;
  table_writer table(sink);
  worksheet_handler sheet(lookups, fuzz_limits,
                          [&](const record& row) { return table.add(row).map([] { return true; }); });
  if (auto window = text_window::open(stream, {}, {})) {
    if (const status outcome = parse_xml(*window, fuzz_limits, sheet); !outcome)
      require_utf8(outcome.error().detail());
  }
}

}  // namespace vitrine::feeds::fuzz

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer names it.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  vitrine::feeds::fuzz::VITRINE_FUZZ_TARGET(vitrine::feeds::fuzz_input(data, size));
  return 0;
}
