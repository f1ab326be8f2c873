#include "actors/feeds/formats/records.hpp"

#include <fmt/format.h>

#include "actors/feeds/formats/compression.hpp"
#include "actors/feeds/formats/delimited.hpp"
#include "actors/feeds/formats/item_builder.hpp"
#include "actors/feeds/formats/xml_feed.hpp"

namespace vitrine::feeds {
namespace {

/// Enough for a gzipped member of a zip in a gzipped tar.
constexpr int max_packaging_layers = 4;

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
    return read(stream, {}, 0);
  }

 private:
  status read(byte_stream& source, const std::string& member, int layers) {
    peeked_stream stream(source);
    const std::string_view head = VITRINE_TRY(stream.peek());
    const packaging kind = VITRINE_TRY(recognise_packaging(head));
    if (kind == packaging::none)
      return read_text(stream, head, member);
    if (layers == max_packaging_layers)
      return fail(errc::too_large, fmt::format("The file is packed more than {} times over", layers),
                  "Pack it once");
    if (kind == packaging::zip || kind == packaging::tar)
      return fail(errc::invalid, "Archives are not read yet");
    return read(*decompressed(kind, stream, budget_), member, layers + 1);
  }

  status read_text(byte_stream& stream, std::string_view head, const std::string& member) {
    text_window window = VITRINE_TRY(text_window::open(stream, head, options_.encoding));
    const record_format format = VITRINE_TRY(recognise_text(window.text()));
    VITRINE_TRY(sink_.begin(format, member));
    if (format == record_format::xml)
      VITRINE_TRY(read_xml(window, options_, sink_));
    else if (format == record_format::json)
      return fail(errc::invalid, "JSON is not read yet");
    else
      VITRINE_TRY(read_delimited(window, options_.limits, sink_));
    return sink_.end();
  }

  const format_options& options_;
  record_sink& sink_;
  unpack_budget budget_;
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
  if (path.size() > 1024 || path.starts_with('/') || path.find("//") != std::string_view::npos ||
      path.find_first_of("*[") != std::string_view::npos)
    return fail(errc::invalid,
                fmt::format("The feed's `item_path`, \"{}\", is not a plain path", excerpt(path)),
                "Join names with \"/\", as in \"shop/offers/offer\"");
  return check_encoding(options.encoding);
}

}  // namespace vitrine::feeds
