#include "cluster/platform/disk.hpp"

#include <algorithm>
#include <atomic>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

namespace vitrine::cluster {
namespace {

namespace fs = std::filesystem;

tl::unexpected<error> disk_failure(std::string_view action, const fs::path& path,
                                   std::error_code why = {errno, std::generic_category()}) {
  if (why.value() == ENOSPC || why.value() == EDQUOT)
    return fail(disk_full_error());
  return fail(why.value() == ENOENT ? errc::not_found : errc::io,
              fmt::format("Cannot {} {}: {}", action, path.string(), why.message()));
}

class local_file final : public file {
 public:
  local_file(int descriptor, fs::path path, std::uint64_t size)
      : descriptor_(descriptor), path_(std::move(path)), size_(size), written_back_(size) {}
  ~local_file() override { ::close(descriptor_); }

  std::uint64_t size() const override { return size_; }

  result<std::size_t> read(std::uint64_t offset, std::span<char> buffer) const override {
    std::size_t filled = 0;
    while (filled < buffer.size()) {
      const auto got = TEMP_FAILURE_RETRY(::pread(descriptor_, buffer.data() + filled, buffer.size() - filled,
                                                  static_cast<off_t>(offset + filled)));
      if (got < 0)
        return disk_failure("read", path_);
      if (got == 0)
        break;
      filled += static_cast<std::size_t>(got);
    }
    return filled;
  }

  status append(std::string_view bytes) override {
    while (!bytes.empty()) {
      const auto put =
          TEMP_FAILURE_RETRY(::pwrite(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(size_)));
      if (put < 0)
        return disk_failure("write", path_);
      size_ += static_cast<std::size_t>(put);
      bytes.remove_prefix(static_cast<std::size_t>(put));
    }
    write_back();
    return {};
  }

  status truncate(std::uint64_t size) override {
    if (::ftruncate(descriptor_, static_cast<off_t>(size)) != 0)
      return disk_failure("shorten", path_);
    size_ = written_back_ = size;
    return {};
  }

  status sync() override {
    if (::fdatasync(descriptor_) != 0)
      return disk_failure("sync", path_);
    written_back_ = size_;
    return {};
  }

  /// A scratch file should never reach the disk.
  void stay_in_memory() { written_back_ = UINT64_MAX - write_back_bytes; }

 private:
  static constexpr std::uint64_t write_back_bytes = 8 << 20;

  /// Starts the disk on a large file early, so that its sync is short and does not hold up the log's.
  void write_back() {
    if (size_ < written_back_ + write_back_bytes)
      return;
    ::sync_file_range(descriptor_, static_cast<off_t>(written_back_), 0, SYNC_FILE_RANGE_WRITE);
    written_back_ = size_;
  }

  int descriptor_;
  fs::path path_;
  std::atomic<std::uint64_t> size_;
  std::uint64_t written_back_;
};

int open_flags(open_mode mode) {
  switch (mode) {
    case open_mode::read:
      return O_RDONLY;
    case open_mode::append:
      return O_RDWR;
    case open_mode::create:
      return O_RDWR | O_CREAT | O_TRUNC;
    case open_mode::scratch:
      break;
  }
  return O_RDWR;
}

class file_system final : public disk {
 public:
  result<std::unique_ptr<file>> open(const fs::path& path, open_mode mode) override {
    // Not O_TMPFILE, which some file systems lack.
    auto name = (mode == open_mode::scratch ? path / "scratch-XXXXXX" : path).string();
    const int descriptor = mode == open_mode::scratch
                               ? ::mkostemp(name.data(), O_CLOEXEC)
                               : ::open(name.c_str(), open_flags(mode) | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor < 0)
      return disk_failure("open", path);
    struct stat facts{};
    ::fstat(descriptor, &facts);
    auto opened = std::make_unique<local_file>(descriptor, name, facts.st_size);
    if (mode == open_mode::scratch) {
      ::unlink(name.c_str());
      opened->stay_in_memory();
    }
    return opened;
  }

  status rename(const fs::path& from, const fs::path& to) override {
    return ::rename(from.c_str(), to.c_str()) == 0 ? status{} : disk_failure("rename", from);
  }

  status remove(const fs::path& path) override {
    std::error_code why;
    fs::remove_all(path, why);
    return why ? disk_failure("remove", path, why) : status{};
  }

  status make_folder(const fs::path& path) override {
    std::error_code why;
    const bool made = fs::create_directories(path, why);
    if (made)
      fs::permissions(path, fs::perms::owner_all, why);
    if (why)
      return disk_failure("make the folder", path, why);
    return made ? sync_folder(path / "..") : status{};
  }

  status sync_folder(const fs::path& path) override {
    const int descriptor = ::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0)
      return disk_failure("open", path);
    auto outcome = ::fsync(descriptor) == 0 ? status{} : disk_failure("sync", path);
    ::close(descriptor);
    return outcome;
  }

  result<std::vector<std::string>> list(const fs::path& folder) override {
    std::vector<std::string> names;
    std::error_code why;
    for (fs::directory_iterator next(folder, why), end; !why && next != end; next.increment(why))
      names.push_back(next->path().filename());
    if (why && why != std::errc::no_such_file_or_directory)
      return disk_failure("list", folder, why);
    std::ranges::sort(names);
    return names;
  }

  result<std::uint64_t> free_bytes(const fs::path& folder) override {
    std::error_code why;
    const auto space = fs::space(folder, why);
    if (why)
      return disk_failure("measure", folder, why);
    return space.available;
  }
};

}  // namespace

disk& local_disk() {
  static file_system instance;
  return instance;
}

result<std::string> read_whole(disk& disk, const fs::path& path) {
  const auto source = VITRINE_TRY(disk.open(path, open_mode::read));
  std::string bytes(source->size(), '\0');
  bytes.resize(VITRINE_TRY(source->read(0, bytes)));
  return bytes;
}

status write_whole(disk& disk, const fs::path& path, std::string_view bytes) {
  const auto draft = fs::path(path) += ".new";
  const auto target = VITRINE_TRY(disk.open(draft, open_mode::create));
  VITRINE_TRY(target->append(bytes));
  VITRINE_TRY(target->sync());
  VITRINE_TRY(disk.rename(draft, path));
  return disk.sync_folder(fs::absolute(path).parent_path());
}

error disk_full_error() {
  return {errc::disk_full, "The disk that holds the data folder is full", "Free some space, then try again"};
}

}  // namespace vitrine::cluster
