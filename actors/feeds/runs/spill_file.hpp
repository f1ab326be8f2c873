#pragma once

#include <mutex>

#include "cluster/store/blobs.hpp"

namespace vitrine::feeds {

/// Where a run keeps what does not fit in memory. It is gone with the run: a resumed run starts again from
/// the uploaded file. Any thread may call it.
class spill_file {
 public:
  struct extent {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  explicit spill_file(const cluster::blob_store& blobs) : blobs_(blobs) {}

  result<extent> write(std::string_view bytes) {
    const std::lock_guard lock(mutex_);
    if (!file_)
      file_ = VITRINE_TRY(blobs_.scratch());
    VITRINE_TRY(blobs_.check_room(bytes.size()));
    const extent written{file_->size(), bytes.size()};
    VITRINE_TRY(file_->append(bytes));
    return written;
  }

  /// Fills `buffer` with bytes that were written.
  status read(std::uint64_t offset, std::span<char> buffer) const {
    if (VITRINE_TRY(file_->read(offset, buffer)) != buffer.size())
      return fail(errc::io, "A scratch file is shorter than what was written to it");
    return {};
  }

 private:
  const cluster::blob_store& blobs_;
  std::mutex mutex_;
  std::unique_ptr<cluster::file> file_;
};

}  // namespace vitrine::feeds
