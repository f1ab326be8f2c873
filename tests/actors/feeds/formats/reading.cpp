#include "tests/actors/feeds/formats/reading.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

namespace vitrine::feeds {
namespace {

std::string written_by_libarchive(const char* format, const char* filter, const member_list& members) {
  std::string bytes;
  archive* writer = archive_write_new();
  archive_write_set_format_by_name(writer, format);
  if (filter != nullptr)
    archive_write_add_filter_by_name(writer, filter);
  archive_write_set_bytes_in_last_block(writer, 1);
  const auto append = [](archive* /*writer*/, void* out, const void* data, std::size_t size) {
    static_cast<std::string*>(out)->append(static_cast<const char*>(data), size);
    return static_cast<la_ssize_t>(size);
  };
  archive_write_open(writer, &bytes, nullptr, append, nullptr);
  for (const auto& [name, content] : members) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry, name.ends_with('/') ? AE_IFDIR : AE_IFREG);
    archive_entry_set_size(entry, static_cast<la_int64_t>(content.size()));
    archive_write_header(writer, entry);
    archive_write_data(writer, content.data(), content.size());
    archive_entry_free(entry);
  }
  archive_write_free(writer);
  return bytes;
}

}  // namespace

unsigned recording_sink::header_score(std::span<const std::string_view> names) {
  return static_cast<unsigned>(std::ranges::count_if(
      names, [](std::string_view name) { return name == "id" || name == "title" || name == "price"; }));
}

status recording_sink::begin(record_format /*format*/, std::string_view member) {
  members.emplace_back(member);
  columns.clear();
  return {};
}

status recording_sink::column(std::string_view name) {
  columns.emplace_back(name);
  return {};
}

status recording_sink::add(const record& next) {
  std::string& row = rows.emplace_back(fmt::format("{}:", next.line));
  groups.clear();
  for (const cell& value : next.cells) {
    row += fmt::format("{}{}={}", groups.empty() ? ' ' : '|', columns.at(value.column), value.text);
    groups.push_back(value.group);
  }
  if (!next.fault.empty())
    row.append(" !").append(next.fault);
  return {};
}

recording_sink read_all(std::string_view bytes, const format_options& options) {
  recording_sink sink;
  test::must(read_records(file_in_memory(bytes), options, sink));
  return sink;
}

std::vector<std::string> rows_of(std::string_view bytes, const format_options& options) {
  return read_all(bytes, options).rows;
}

std::string error_of(std::string_view bytes, const format_options& options) {
  recording_sink sink;
  return test::failure(read_records(file_in_memory(bytes), options, sink));
}

std::string repeated(std::string_view text, std::size_t times) {
  std::string all;
  for (std::size_t i = 0; i < times; ++i)
    all.append(text);
  return all;
}

std::string archived(const char* format, const member_list& members) {
  return written_by_libarchive(format, nullptr, members);
}

std::string compressed(const char* filter, std::string_view bytes) {
  return written_by_libarchive("raw", filter, {{"feed", std::string(bytes)}});
}

std::string workbook_parts::packed() const {
  const auto sheet = [](const std::string& content) {
    return "<worksheet><sheetData>" + content + "</sheetData></worksheet>";
  };
  return archived(
      "zip", {{"xl/hidden.xml", sheet("<row><c t='str'><v>id</v></c></row><row><c><v>666</v></c></row>")},
              {"xl/notes.xml", sheet("<row><c t='str'><v>Read me</v></c></row>")},
              {"xl/data.xml", sheet(rows)},
              {"xl/strings.xml", "<sst>" + strings + "</sst>"},
              {"xl/styles.xml", "<styleSheet>" + styles + "</styleSheet>"},
              {"xl/workbook.xml", "<workbook xmlns:r='urn:r'>" + properties +
                                      "<sheets><sheet state='hidden' r:id='h'/><sheet r:id='n'/>"
                                      "<sheet r:id='d'/></sheets></workbook>"},
              {"xl/_rels/workbook.xml.rels", R"(<Relationships>
                  <Relationship Id='h' Type='t/worksheet' Target='hidden.xml'/>
                  <Relationship Id='n' Type='t/worksheet' Target='notes.xml'/>
                  <Relationship Id='d' Type='t/worksheet' Target='/xl/data.xml'/>
                  <Relationship Id='s' Type='t/sharedStrings' Target='strings.xml'/>
                  <Relationship Id='y' Type='t/styles' Target='styles.xml'/></Relationships>)"}});
}

}  // namespace vitrine::feeds
