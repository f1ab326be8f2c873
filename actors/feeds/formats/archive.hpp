#pragma once

#include <memory>
#include <optional>
#include <string>

#include "actors/feeds/formats/byte_stream.hpp"
#include "actors/feeds/formats/limits.hpp"
#include "actors/feeds/formats/records.hpp"

namespace vitrine::feeds {

/// Walks the members of an archive in their stored order, and is the stream of the current one.
class archive_reader : public byte_stream {
 public:
  /// A zip is read through its directory, which is at its end, so one that is cut short fails at once.
  static result<std::unique_ptr<archive_reader>> open_zip(const feed_file& file, unpack_budget& budget);

  static result<std::unique_ptr<archive_reader>> open_tar(byte_stream& source, unpack_budget& budget);

  /// Moves to the next member and names it. The name is empty for a folder or a link.
  virtual result<std::optional<std::string>> next() = 0;
};

}  // namespace vitrine::feeds
