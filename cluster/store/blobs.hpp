#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <set>

#include "cluster/platform/disk.hpp"

namespace vitrine::cluster {

class blob_store;

/// A blob's id: the SHA-256 of its bytes in hexadecimal. The blob is kept while a copy of this pointer lives,
/// which gives an entity time to take hold of it.
using pinned_blob = std::shared_ptr<const std::string>;

/// Receives one blob. Dropped before `finish`, it leaves nothing behind.
class blob_writer {
 public:
  ~blob_writer();

  status append(std::string_view bytes);

  std::uint64_t size() const { return file_->size(); }

  /// Makes the blob durable.
  result<pinned_blob> finish();

 private:
  friend class blob_store;
  struct hasher;
  blob_writer(blob_store& store, std::filesystem::path path, std::unique_ptr<file> opened);

  blob_store& store_;
  std::filesystem::path path_;
  std::unique_ptr<file> file_;
  std::unique_ptr<hasher> hasher_;
};

/// Large, immutable data, named by its content and kept outside the log. Any thread that may block may call
/// it.
class blob_store {
 public:
  /// Drafts are written in `scratch`, on the same file system. Writing stops at `min_free_bytes`.
  blob_store(disk& disk, std::filesystem::path folder, std::filesystem::path scratch,
             std::uint64_t min_free_bytes);

  result<std::unique_ptr<blob_writer>> create();

  result<std::unique_ptr<file>> open(std::string_view id) const;

  /// A file for a job's own use, gone once closed.
  result<std::unique_ptr<file>> scratch() const;

  /// Fails if writing `bytes` more would leave the disk with less than its reserve.
  status check_room(std::uint64_t bytes) const;

  result<std::vector<std::string>> list() const;

  /// Removes each blob that is neither pinned nor `held`.
  status collect(const std::function<result<bool>(std::string_view id)>& held);

 private:
  friend class blob_writer;
  result<pinned_blob> adopt(const std::filesystem::path& draft, const std::string& id);

  struct pins {
    std::mutex mutex;
    std::multiset<std::string> ids;
  };

  disk& disk_;
  std::filesystem::path folder_;
  std::filesystem::path scratch_;
  std::uint64_t min_free_bytes_;
  std::atomic<std::uint64_t> drafts_ = 0;
  std::shared_ptr<pins> pins_ = std::make_shared<pins>();
};

}  // namespace vitrine::cluster
