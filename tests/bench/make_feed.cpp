// Writes a seeded product feed to standard output. It shares no code with Vitrine's own readers and writers.
#include <algorithm>
#include <cstdio>
#include <functional>
#include <memory>
#include <numeric>
#include <utility>

#include <absl/flags/flag.h>
#include <absl/flags/parse.h>
#include <absl/strings/str_replace.h>
#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include "tests/bench/sample_shop.hpp"

// NOLINTBEGIN(readability-identifier-naming): the macro chooses the names.
ABSL_FLAG(std::uint64_t, rows, 1000, "How many products");
ABSL_FLAG(std::string, format, "csv", "csv, tsv, rss, json, jsonl or xlsx");
ABSL_FLAG(std::uint64_t, seed, 1, "Decides what the products are");
ABSL_FLAG(std::uint64_t, order, 1, "Decides how they are shuffled");
ABSL_FLAG(std::uint64_t, changed_percent, 0, "How many in each hundred have another price");
// NOLINTEND(readability-identifier-naming)

namespace vitrine::bench {
namespace {

using text_sink = std::function<void(std::string_view)>;

/// How one format spells a table.
struct layout {
  std::string_view name;
  std::string (*cell)(std::string_view column, const std::string& value);
  bool has_header_row = false;
  std::string_view file_start{}, row_start{}, between_cells{}, row_end{}, between_rows{}, file_end{};
};

std::string xml_text(const std::string& value) {
  return absl::StrReplaceAll(value, {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}});
}

template <char Delimiter>
std::string delimited_cell(std::string_view /*column*/, const std::string& value) {
  const auto is_plain = std::ranges::none_of(value, [](char c) { return c == Delimiter || c == '"'; });
  return is_plain ? value : '"' + absl::StrReplaceAll(value, {{"\"", "\"\""}}) + '"';
}

std::string rss_cell(std::string_view column, const std::string& value) {
  const auto is_core = column == "title" || column == "description" || column == "link";
  return fmt::format("<{0}{1}>{2}</{0}{1}>\n", is_core ? "" : "g:", column, xml_text(value));
}

std::string json_cell(std::string_view column, const std::string& value) {
  return fmt::format(R"("{}":"{}")", column, absl::StrReplaceAll(value, {{"\"", "\\\""}}));
}

std::string xlsx_cell(std::string_view /*column*/, const std::string& value) {
  return fmt::format(R"(<c t="inlineStr"><is><t>{}</t></is></c>)", xml_text(value));
}

constexpr layout layouts[] = {
    {.name = "csv",
     .cell = delimited_cell<','>,
     .has_header_row = true,
     .between_cells = ",",
     .row_end = "\n"},
    {.name = "tsv",
     .cell = delimited_cell<'\t'>,
     .has_header_row = true,
     .between_cells = "\t",
     .row_end = "\n"},
    {.name = "rss",
     .cell = rss_cell,
     .file_start =
         "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
         "<rss version=\"2.0\" xmlns:g=\"http://base.google.com/ns/1.0\"><channel><title>Shop</title>\n",
     .row_start = "<item>\n",
     .row_end = "</item>\n",
     .file_end = "</channel></rss>\n"},
    {.name = "json",
     .cell = json_cell,
     .file_start = "[\n",
     .row_start = "{",
     .between_cells = ",",
     .row_end = "}",
     .between_rows = ",\n",
     .file_end = "\n]\n"},
    {.name = "jsonl", .cell = json_cell, .row_start = "{", .between_cells = ",", .row_end = "}\n"},
    {.name = "xlsx",
     .cell = xlsx_cell,
     .has_header_row = true,
     .file_start =
         R"(<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>)",
     .row_start = "<row>",
     .row_end = "</row>",
     .file_end = "</sheetData></worksheet>"},
};

std::string spell_row(const layout& format, const sample_row& row) {
  std::string text(format.row_start);
  for (std::size_t i = 0; i < row.size(); ++i)
    text.append(i > 0 ? format.between_cells : "").append(format.cell(column_names[i], row[i]));
  return text.append(format.row_end);
}

std::vector<std::uint64_t> shuffled_numbers() {
  std::vector<std::uint64_t> numbers(absl::GetFlag(FLAGS_rows));
  std::iota(numbers.begin(), numbers.end(), 0);
  dice random(absl::GetFlag(FLAGS_order));
  for (auto left = numbers.size(); left > 1; --left)
    std::swap(numbers[left - 1], numbers[random.below(left)]);
  return numbers;
}

void write_table(const layout& format, const text_sink& write) {
  write(format.file_start);
  if (format.has_header_row) {
    sample_row header;
    std::ranges::copy(column_names, header.begin());
    write(spell_row(format, header));
  }
  const sample_shop shop(absl::GetFlag(FLAGS_seed));
  std::string_view separator;
  for (const auto number : shuffled_numbers()) {
    write(std::exchange(separator, format.between_rows));
    write(spell_row(format, shop.row(number, number % 100 < absl::GetFlag(FLAGS_changed_percent))));
  }
  write(format.file_end);
}

std::string relationship(std::string_view type, std::string_view target) {
  return fmt::format(
      R"(<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships"><Relationship Id="rId1" )"
      R"(Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/{}" Target="{}"/></Relationships>)",
      type, target);
}

bool write_workbook(const layout& format) {
  const std::unique_ptr<archive, decltype(&archive_write_free)> zip(archive_write_new(), archive_write_free);
  archive_write_set_format_zip(zip.get());
  archive_write_set_bytes_in_last_block(zip.get(), 1);
  auto written = archive_write_open_FILE(zip.get(), stdout) == ARCHIVE_OK;
  const text_sink write = [&](std::string_view text) {
    written &= text.empty() || archive_write_data(zip.get(), text.data(), text.size()) >= 0;
  };
  const auto add_member = [&](const char* name, std::string_view text) {
    const std::unique_ptr<archive_entry, decltype(&archive_entry_free)> entry(archive_entry_new(),
                                                                              archive_entry_free);
    archive_entry_set_pathname(entry.get(), name);
    archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
    written &= archive_write_header(zip.get(), entry.get()) == ARCHIVE_OK;
    write(R"(<?xml version="1.0" encoding="UTF-8" standalone="yes"?>)");
    write(text);
  };
  add_member(
      "[Content_Types].xml",
      R"(<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">)"
      R"(<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>)"
      R"(<Override PartName="/xl/workbook.xml" )"
      R"(ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.sheet.main+xml"/>)"
      R"(<Override PartName="/xl/worksheets/sheet1.xml" )"
      R"(ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.worksheet+xml"/></Types>)");
  add_member("_rels/.rels", relationship("officeDocument", "xl/workbook.xml"));
  add_member("xl/workbook.xml",
             R"(<workbook xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main" )"
             R"(xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships">)"
             R"(<sheets><sheet name="Products" sheetId="1" r:id="rId1"/></sheets></workbook>)");
  add_member("xl/_rels/workbook.xml.rels", relationship("worksheet", "worksheets/sheet1.xml"));
  add_member("xl/worksheets/sheet1.xml", "");
  write_table(format, write);
  return archive_write_close(zip.get()) == ARCHIVE_OK && written;
}

int write_feed() {
  const auto* format = std::ranges::find(layouts, absl::GetFlag(FLAGS_format), &layout::name);
  if (format == std::end(layouts)) {
    std::fputs("Unknown --format. Use csv, tsv, rss, json, jsonl or xlsx.\n", stderr);
    return 2;
  }
  auto written = true;
  if (format->name == "xlsx")
    written = write_workbook(*format);
  else
    write_table(*format, [](std::string_view text) { std::fwrite(text.data(), 1, text.size(), stdout); });
  if (written && std::fflush(stdout) == 0 && std::ferror(stdout) == 0)
    return 0;
  std::perror("Cannot write the feed");
  return 1;
}

}  // namespace
}  // namespace vitrine::bench

int main(int argc, char** argv) {
  absl::ParseCommandLine(argc, argv);
  return vitrine::bench::write_feed();
}
