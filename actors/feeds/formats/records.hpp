#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "config/settings.hpp"
#include "messages/error.hpp"

// From a file's bytes to records of named text cells. Nothing here knows what a product is.

namespace vitrine::feeds {

/// A file that can be read at any offset.
struct feed_file {
  std::uint64_t size = 0;
  /// Fills `buffer` from `offset`, falling short only at the end of the file.
  std::function<result<std::size_t>(std::uint64_t offset, std::span<char> buffer)> read{};
};

/// A file over `bytes`, which must outlive it.
feed_file file_in_memory(std::string_view bytes);

/// One value of a record, in valid UTF-8.
struct cell {
  /// As announced by `record_sink::column`.
  std::uint32_t column = 0;
  /// In XML and JSON, which child of the item holds the value, counting each element of a list apart. The
  /// parts of one <shipping> share it. Zero in tables.
  std::uint32_t group = 0;
  std::string_view text{};
};

/// A row of a table or an item of a document. Its views last until the sink returns.
struct record {
  /// Where it starts, from 1. In a workbook, the row's number.
  std::uint64_t line = 0;
  /// In the file's order, without empty ones. A column may repeat.
  std::span<const cell> cells{};
  /// Why this record alone is unusable, such as having more cells than the header. Usually empty.
  std::string_view fault{};
};

enum class record_format { delimited, workbook, xml, json };

/// Receives what a file holds. An error from any call stops the reading and is returned as it is.
class record_sink {
 public:
  virtual ~record_sink() = default;

  /// How much `names` looks like the header of a table: zero for not at all, more for better. Asked of each
  /// of the first rows, under each delimiter.
  virtual unsigned header_score(std::span<const std::string_view> names) = 0;

  /// A file starts, and columns count from zero again. `member` is its name within an archive, or empty.
  virtual status begin(record_format format, std::string_view member) = 0;

  /// Announces the next column. A table's all come before its first record; a document's come as they are
  /// met. Nested names are joined by '/' and have a prefix only in a foreign namespace: "shipping/price",
  /// "media:title". An XML attribute is "@id" or "link/@href".
  virtual status column(std::string_view name) = 0;

  virtual status add(const record& next) = 0;

  /// The file that `begin` started was whole.
  virtual status end() = 0;
};

struct format_options {
  std::string encoding{};
  std::string item_path{};
  config::feed_limits limits{};
};

/// Unpacks `file`, recognises its format from its content and streams its records to `sink`. A file that is
/// cut short, malformed or past a limit fails, with the line and the cause.
status read_records(const feed_file& file, const format_options& options, record_sink& sink);

/// Checks `options` without a file.
status check_format_options(const format_options& options);

}  // namespace vitrine::feeds
