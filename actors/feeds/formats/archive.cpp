#include "actors/feeds/formats/archive.hpp"

#include <clocale>
#include <vector>

#include <archive.h>
#include <archive_entry.h>
#include <fmt/format.h>

#include "actors/feeds/formats/text.hpp"

namespace vitrine::feeds {
namespace {

/// libarchive converts names to the thread's locale, and loses those that it cannot express.
class utf8_locale_scope {
 public:
  utf8_locale_scope() {
    static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
    previous_ = uselocale(utf8);
  }
  utf8_locale_scope(const utf8_locale_scope&) = delete;
  utf8_locale_scope& operator=(const utf8_locale_scope&) = delete;
  ~utf8_locale_scope() { uselocale(previous_); }

 private:
  locale_t previous_;
};

/// Reads a zip from `file`, or else a tar from `stream`.
class libarchive_reader final : public archive_reader {
 public:
  libarchive_reader(const feed_file* file, byte_stream* stream, unpack_budget& budget)
      : file_(file), stream_(stream), budget_(budget) {}
  ~libarchive_reader() override { archive_read_free(archive_); }

  status open() {
    if (is_zip()) {
      archive_read_support_format_zip_seekable(archive_);
      archive_read_set_seek_callback(archive_, on_seek);
    } else {
      archive_read_support_format_tar(archive_);
    }
    archive_read_set_read_callback(archive_, on_read);
    archive_read_set_callback_data(archive_, this);
    return archive_read_open1(archive_) == ARCHIVE_OK ? status() : damaged();
  }

  result<std::optional<std::string>> next() override {
    const utf8_locale_scope locale;
    archive_entry* entry = nullptr;
    const int code = archive_read_next_header(archive_, &entry);
    listed_ = true;
    if (code == ARCHIVE_EOF) {
      VITRINE_TRY(check_end());
      return std::nullopt;
    }
    if (code != ARCHIVE_OK && code != ARCHIVE_WARN)
      return damaged();
    if (archive_entry_filetype(entry) != AE_IFREG || archive_entry_hardlink(entry) != nullptr)
      return "";
    VITRINE_TRY(check_storage(entry));
    const char* name = archive_entry_pathname(entry);
    return name == nullptr || *name == 0 ? "unnamed" : excerpt(name);
  }

  result<std::size_t> read(std::span<char> buffer) override {
    const la_ssize_t count = archive_read_data(archive_, buffer.data(), buffer.size());
    if (count < 0)
      return damaged();
    if (is_zip())
      VITRINE_TRY(budget_.count_unpacked(static_cast<std::uint64_t>(count)));
    return static_cast<std::size_t>(count);
  }

 private:
  static la_ssize_t on_read(archive* /*archive*/, void* reader, const void** bytes) {
    auto& self = *static_cast<libarchive_reader*>(reader);
    const result<std::size_t> count = self.read_source();
    if (!count) {
      self.source_error_ = count.error();
      return ARCHIVE_FATAL;
    }
    self.offset_ += *count;
    self.bytes_read_ += *count;
    *bytes = self.buffer_.data();
    return static_cast<la_ssize_t>(*count);
  }

  static la_int64_t on_seek(archive* /*archive*/, void* reader, la_int64_t offset, int whence) {
    auto& self = *static_cast<libarchive_reader*>(reader);
    const std::uint64_t base = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? self.offset_ : self.file_->size;
    self.offset_ = std::min(base + static_cast<std::uint64_t>(offset), self.file_->size);
    return static_cast<la_int64_t>(self.offset_);
  }

  bool is_zip() const { return file_ != nullptr; }

  result<std::size_t> read_source() {
    if (!is_zip())
      return stream_->read(buffer_);
    // The library holds a zip's whole directory in memory before it yields the first member.
    const std::uint64_t most = budget_.limits().max_archive_members;
    if (!listed_ && bytes_read_ > config::mib + most * config::kib)
      return too_many_members(budget_.limits());
    return file_->read(offset_, buffer_);
  }

  /// The library takes a tar that stops between two members for a whole one.
  status check_end() {
    if (is_zip())
      return {};
    if (archive_filter_bytes(archive_, 0) == archive_read_header_position(archive_))
      return fail(errc::invalid, "The tar archive is cut short", "Send the whole file");
    // Any compression around it is checked at its very end.
    while (VITRINE_TRY(stream_->read(buffer_)) > 0) {
    }
    return {};
  }

  /// Refuses the ways of storing a member for which the file itself chooses the memory or time to spend.
  status check_storage(archive_entry* entry) const {
    if (archive_entry_is_encrypted(entry) != 0)
      return fail(errc::invalid, "The archive has a password", "Pack it without one");
    const std::string_view format = archive_format_name(archive_);
    const bool is_usual = is_zip() ? format.ends_with("(uncompressed)") || format.ends_with("(deflation)") ||
                                         format.ends_with("(bzip)") || format.ends_with("(zstd)")
                                   : archive_entry_sparse_count(entry) == 0;
    if (!is_usual)
      return fail(
          errc::invalid,
          fmt::format("A member is stored in a way that is not read: {}", is_zip() ? format : "sparse"),
          "Pack it with the archiver's default settings");
    return {};
  }

  tl::unexpected<error> damaged() const {
    if (source_error_)
      return fail(*source_error_);
    const char* why = archive_error_string(archive_);
    return fail(errc::invalid,
                fmt::format("The {} archive is cut short or damaged: {}", is_zip() ? "zip" : "tar",
                            excerpt(why == nullptr ? "it cannot be read" : why)),
                "Send the whole file");
  }

  const feed_file* file_;
  byte_stream* stream_;
  unpack_budget& budget_;
  archive* archive_ = archive_read_new();
  std::vector<char> buffer_ = std::vector<char>(64 * config::kib);
  std::uint64_t offset_ = 0;
  std::uint64_t bytes_read_ = 0;
  bool listed_ = false;
  std::optional<error> source_error_;
};

}  // namespace

result<std::unique_ptr<archive_reader>> archive_reader::open_zip(const feed_file& file,
                                                                 unpack_budget& budget) {
  auto reader = std::make_unique<libarchive_reader>(&file, nullptr, budget);
  VITRINE_TRY(reader->open());
  return reader;
}

result<std::unique_ptr<archive_reader>> archive_reader::open_tar(byte_stream& source, unpack_budget& budget) {
  auto reader = std::make_unique<libarchive_reader>(nullptr, &source, budget);
  VITRINE_TRY(reader->open());
  return reader;
}

}  // namespace vitrine::feeds
