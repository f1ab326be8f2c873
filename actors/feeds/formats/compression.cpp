#include "actors/feeds/formats/compression.hpp"

#include <vector>

#include <bzlib.h>
#include <fmt/format.h>
#include <zlib.h>
#include <zstd.h>

// The codecs are called directly because libarchive's gzip filter does not check the trailer.

namespace vitrine::feeds {
namespace {

/// Drives a codec over any number of frames.
class frame_stream : public byte_stream {
 public:
  frame_stream(std::string_view name, byte_stream& source, unpack_budget& budget)
      : name_(name), source_(source), budget_(budget) {}

  result<std::size_t> read(std::span<char> buffer) final {
    buffer = buffer.first(std::min<std::size_t>(buffer.size(), config::mib));
    std::span<char> room = buffer;
    while (room.size() == buffer.size()) {
      if (packed_.empty())
        packed_ = std::span(storage_).first(VITRINE_TRY(source_.read(storage_)));
      const bool exhausted = packed_.empty();
      if (between_frames_ && exhausted)
        return 0;
      // Tape and block devices pad a file with zeros.
      while (between_frames_ && !packed_.empty() && packed_[0] == 0)
        packed_ = packed_.subspan(1);
      if (between_frames_ && packed_.empty())
        continue;
      between_frames_ = VITRINE_TRY(step(packed_, room));
      if (exhausted && !between_frames_ && room.size() == buffer.size())
        return fail(errc::invalid, fmt::format("The {} data is cut short", name_), "Send the whole file");
    }
    const std::size_t count = buffer.size() - room.size();
    VITRINE_TRY(budget_.count_unpacked(count));
    return count;
  }

 protected:
  /// Advances both spans. True when a frame has ended, and the codec is ready for another.
  virtual result<bool> step(std::span<char>& packed, std::span<char>& room) = 0;

  tl::unexpected<error> damaged(std::string_view why) const {
    return fail(errc::invalid, fmt::format("The {} data is damaged: {}", name_, why),
                "Pack the file and send it again");
  }

 private:
  std::string_view name_;
  byte_stream& source_;
  unpack_budget& budget_;
  std::vector<char> storage_ = std::vector<char>(64 * config::kib);
  std::span<char> packed_;
  bool between_frames_ = false;
};

class gzip_stream final : public frame_stream {
 public:
  gzip_stream(byte_stream& source, unpack_budget& budget) : frame_stream("gzip", source, budget) {
    constexpr int expect_gzip_wrapper = 16;
    inflateInit2(&codec_, MAX_WBITS + expect_gzip_wrapper);
  }
  ~gzip_stream() override { inflateEnd(&codec_); }

 private:
  result<bool> step(std::span<char>& packed, std::span<char>& room) override {
    codec_.next_in = reinterpret_cast<Bytef*>(packed.data());
    codec_.avail_in = static_cast<uInt>(packed.size());
    codec_.next_out = reinterpret_cast<Bytef*>(room.data());
    codec_.avail_out = static_cast<uInt>(room.size());
    const int code = inflate(&codec_, Z_NO_FLUSH);
    packed = packed.last(codec_.avail_in);
    room = room.last(codec_.avail_out);
    if (code == Z_STREAM_END)
      inflateReset(&codec_);
    else if (code != Z_OK && code != Z_BUF_ERROR)
      return damaged(codec_.msg != nullptr ? codec_.msg : zError(code));
    return code == Z_STREAM_END;
  }

  z_stream codec_{};
};

class bzip2_stream final : public frame_stream {
 public:
  bzip2_stream(byte_stream& source, unpack_budget& budget) : frame_stream("bzip2", source, budget) {
    BZ2_bzDecompressInit(&codec_, 0, 0);
  }
  ~bzip2_stream() override { BZ2_bzDecompressEnd(&codec_); }

 private:
  result<bool> step(std::span<char>& packed, std::span<char>& room) override {
    codec_.next_in = packed.data();
    codec_.avail_in = static_cast<unsigned>(packed.size());
    codec_.next_out = room.data();
    codec_.avail_out = static_cast<unsigned>(room.size());
    const int code = BZ2_bzDecompress(&codec_);
    packed = packed.last(codec_.avail_in);
    room = room.last(codec_.avail_out);
    if (code == BZ_STREAM_END) {
      BZ2_bzDecompressEnd(&codec_);
      BZ2_bzDecompressInit(&codec_, 0, 0);
    } else if (code != BZ_OK) {
      return damaged("a block does not pass its check");
    }
    return code == BZ_STREAM_END;
  }

  bz_stream codec_{};
};

/// The library refuses a window of over 128 MiB, which bounds its memory.
class zstd_stream final : public frame_stream {
 public:
  zstd_stream(byte_stream& source, unpack_budget& budget) : frame_stream("zstd", source, budget) {}
  ~zstd_stream() override { ZSTD_freeDStream(codec_); }

 private:
  result<bool> step(std::span<char>& packed, std::span<char>& room) override {
    ZSTD_inBuffer in{packed.data(), packed.size(), 0};
    ZSTD_outBuffer out{room.data(), room.size(), 0};
    const std::size_t code = ZSTD_decompressStream(codec_, &out, &in);
    packed = packed.subspan(in.pos);
    room = room.subspan(out.pos);
    if (ZSTD_isError(code) != 0)
      return damaged(ZSTD_getErrorName(code));
    return code == 0;
  }

  ZSTD_DStream* codec_ = ZSTD_createDStream();
};

}  // namespace

std::unique_ptr<byte_stream> decompressed(packaging kind, byte_stream& source, unpack_budget& budget) {
  if (kind == packaging::gzip)
    return std::make_unique<gzip_stream>(source, budget);
  if (kind == packaging::bzip2)
    return std::make_unique<bzip2_stream>(source, budget);
  return std::make_unique<zstd_stream>(source, budget);
}

}  // namespace vitrine::feeds
