#include "actors/feeds/formats/records.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include "actors/feeds/formats/archive.hpp"
#include "actors/feeds/formats/compression.hpp"
#include "actors/feeds/formats/delimited.hpp"
#include "actors/feeds/formats/item_builder.hpp"
#include "actors/feeds/formats/json_feed.hpp"
#include "actors/feeds/formats/workbook.hpp"
#include "actors/feeds/formats/xml_feed.hpp"

namespace vitrine::feeds {
namespace {

/// Enough for a gzipped member of a zip in a gzipped tar.
constexpr int max_packaging_layers = 4;

/// Folders, and what operating systems leave in archives.
bool is_ignored_member(std::string_view name) {
  static const RE2 hidden(R"((^|/)(__MACOSX/|\.[^./]|Thumbs\.db$|desktop\.ini$))");
  return name.empty() || RE2::PartialMatch(name, hidden);
}

class file_stream final : public byte_stream {
 public:
  explicit file_stream(const feed_file& file) : file_(file) {}

  result<std::size_t> read(std::span<char> buffer) override {
    const std::size_t count = VITRINE_TRY(file_.read(offset_, buffer));
    offset_ += count;
    return count;
  }

 private:
  const feed_file& file_;
  std::uint64_t offset_ = 0;
};

/// Tells the sink's errors, which are returned as they are, from the readers'.
class watched_sink final : public record_sink {
 public:
  explicit watched_sink(record_sink& sink) : sink_(sink) {}

  bool has_failed() const { return failed_; }

  unsigned header_score(std::span<const std::string_view> names) override {
    return sink_.header_score(names);
  }
  status begin(record_format format, std::string_view member) override {
    return watch(sink_.begin(format, member));
  }
  status column(std::string_view name) override { return watch(sink_.column(name)); }
  status add(const record& next) override { return watch(sink_.add(next)); }
  status end() override { return watch(sink_.end()); }

 private:
  status watch(status outcome) {
    failed_ = !outcome;
    return outcome;
  }

  record_sink& sink_;
  bool failed_ = false;
};

/// Takes the layers off one upload and passes each file within to the reader of its format.
class unpacker {
 public:
  unpacker(const format_options& options, record_sink& sink)
      : options_(options), sink_(sink), budget_(options.limits) {}

  status read_upload(const feed_file& upload) {
    const feed_file counted{upload.size, [&](std::uint64_t offset, std::span<char> buffer) {
                              result<std::size_t> count = upload.read(offset, buffer);
                              budget_.count_packed(count.value_or(0));
                              return count;
                            }};
    file_stream stream(counted);
    return read(stream, {}, 0, &counted);
  }

 private:
  /// `file` holds the same bytes as `source`, when they can be read at any offset.
  status read(byte_stream& source, const std::string& member, int layers, const feed_file* file = nullptr) {
    peeked_stream stream(source);
    const std::string_view head = VITRINE_TRY(stream.peek());
    const packaging kind = VITRINE_TRY(recognise_packaging(head));
    if (kind == packaging::none)
      return read_text(stream, head, member);
    if (layers == max_packaging_layers)
      return fail(errc::too_large, fmt::format("The file is packed more than {} times over", layers),
                  "Pack it once");
    if (kind == packaging::tar)
      return read_members(*VITRINE_TRY(archive_reader::open_tar(stream, budget_)), member, layers + 1);
    if (kind != packaging::zip)
      return read(*decompressed(kind, stream, budget_), member, layers + 1);
    if (file != nullptr)
      return read_zip(*file, member, layers + 1);
    const std::string bytes = VITRINE_TRY(hold_in_memory(stream));
    return read_zip(file_in_memory(bytes), member, layers + 1);
  }

  /// A zip is read from its end, which a stream cannot do.
  result<std::string> hold_in_memory(byte_stream& stream) const {
    std::string bytes;
    std::string piece(64 * config::kib, '\0');
    while (const std::size_t count = VITRINE_TRY(stream.read(piece))) {
      if (bytes.size() + count > options_.limits.max_lookup_bytes)
        return too_much_to_look_up("The parts of a workbook or zip within another package", options_.limits);
      bytes.append(piece, 0, count);
    }
    return bytes;
  }

  status read_zip(const feed_file& file, const std::string& member, int layers) {
    const auto listing = VITRINE_TRY(archive_reader::open_zip(file, budget_));
    bool is_workbook = false;
    bool is_other_document = false;
    for (std::uint64_t members = 1; const auto name = VITRINE_TRY(listing->next()); ++members) {
      if (members > options_.limits.max_archive_members)
        return too_many_members(options_.limits);
      is_workbook |= *name == workbook_part;
      is_other_document |= *name == "[Content_Types].xml" || *name == "META-INF/manifest.xml";
    }
    if (is_workbook) {
      VITRINE_TRY(sink_.begin(record_format::workbook, member));
      VITRINE_TRY(read_workbook(file, budget_, sink_));
      return sink_.end();
    }
    if (is_other_document)
      return fail(errc::invalid, "The file looks like an office document such as .ods, .xlsb or .docx",
                  "Save it as .xlsx or as CSV");
    return read_members(*VITRINE_TRY(archive_reader::open_zip(file, budget_)), member, layers);
  }

  status read_members(archive_reader& archive, const std::string& outer, int layers) {
    bool has_files = false;
    while (const auto name = VITRINE_TRY(archive.next())) {
      VITRINE_TRY(budget_.count_member());
      if (is_ignored_member(*name))
        continue;
      has_files = true;
      const std::string member = outer.empty() ? *name : outer + '/' + *name;
      status done = read(archive, member, layers);
      if (!done && !sink_.has_failed() && !std::exchange(member_named_, true))
        done.error().cause += fmt::format(", in \"{}\"", member);
      VITRINE_TRY(std::move(done));
    }
    return has_files ? status() : fail(errc::invalid, "The archive holds no files", "Put the feed in it");
  }

  status read_text(byte_stream& stream, std::string_view head, const std::string& member) {
    text_window window = VITRINE_TRY(text_window::open(stream, head, options_.encoding));
    const record_format format = VITRINE_TRY(recognise_text(window.text()));
    VITRINE_TRY(sink_.begin(format, member));
    if (format == record_format::xml)
      VITRINE_TRY(read_xml(window, options_, sink_));
    else if (format == record_format::json)
      VITRINE_TRY(read_json(window, options_, sink_));
    else
      VITRINE_TRY(read_delimited(window, options_.limits, sink_));
    return sink_.end();
  }

  const format_options& options_;
  watched_sink sink_;
  unpack_budget budget_;
  /// Whether the error on its way out names its member already.
  bool member_named_ = false;
};

}  // namespace

feed_file file_in_memory(std::string_view bytes) {
  return {bytes.size(), [bytes](std::uint64_t offset, std::span<char> buffer) -> result<std::size_t> {
            return offset < bytes.size() ? bytes.copy(buffer.data(), buffer.size(), offset) : 0;
          }};
}

status read_records(const feed_file& file, const format_options& options, record_sink& sink) {
  VITRINE_TRY(check_format_options(options));
  if (file.size > options.limits.max_file_bytes)
    return past_limit("The file has too many bytes", "max_file_bytes", options.limits.max_file_bytes);
  return unpacker(options, sink).read_upload(file);
}

status check_format_options(const format_options& options) {
  const std::string_view path = plain_item_path(options.item_path);
  if (path.size() > max_item_path_bytes || path.starts_with('/') ||
      path.find("//") != std::string_view::npos || path.find_first_of("*[") != std::string_view::npos)
    return fail(errc::invalid,
                fmt::format("The feed's `item_path`, \"{}\", is not a plain path", excerpt(path)),
                R"(Join names with "/", as in "shop/offers/offer")");
  return check_encoding(options.encoding);
}

}  // namespace vitrine::feeds
