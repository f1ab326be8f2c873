#pragma once

#include <string>
#include <utility>
#include <vector>

#include "actors/feeds/formats/records.hpp"
#include "tests/support/results.hpp"

namespace vitrine::feeds {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

/// Writes down what it is given. It takes "id", "title" and "price" for the names of a header.
struct recording_sink final : record_sink {
  unsigned header_score(std::span<const std::string_view> names) override;
  status begin(record_format format, std::string_view member) override;
  status column(std::string_view name) override;
  status add(const record& next) override;
  status end() override { return verdict; }

  status verdict;
  std::vector<std::string> members;
  std::vector<std::string> columns;
  /// As "2: id=A|title=Mug", with " !" and the fault if there is one.
  std::vector<std::string> rows;
  /// Of the last record's cells.
  std::vector<std::uint32_t> groups;
};

recording_sink read_all(std::string_view bytes, const format_options& options = {});

std::vector<std::string> rows_of(std::string_view bytes, const format_options& options = {});

std::string error_of(std::string_view bytes, const format_options& options = {});

std::string repeated(std::string_view text, std::size_t times);

/// Names and contents. A name that ends in a slash is a folder.
using member_list = std::vector<std::pair<std::string, std::string>>;

/// `format` is "zip" or "ustar".
std::string archived(const char* format, const member_list& members);

/// `filter` is "gzip", "bzip2" or "zstd".
std::string compressed(const char* filter, std::string_view bytes);

/// An xlsx file with the <row> elements `rows`, after a hidden sheet and a sheet of notes.
struct workbook_parts {
  std::string rows;
  std::string strings;
  std::string styles;
  std::string properties;

  std::string packed() const;
};

}  // namespace vitrine::feeds
