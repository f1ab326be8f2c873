#include "tests/support/faulty_disk.hpp"

namespace vitrine::test {

namespace fs = std::filesystem;
using cluster::local_disk;
using cluster::open_mode;

class faulty_disk::tracked_file final : public cluster::file {
 public:
  tracked_file(faulty_disk& disk, std::unique_ptr<file> real, std::shared_ptr<std::uint64_t> synced_size)
      : disk_(disk), real_(std::move(real)), synced_size_(std::move(synced_size)) {}

  std::uint64_t size() const override { return real_->size(); }

  result<std::size_t> read(std::uint64_t offset, std::span<char> buffer) const override {
    return real_->read(offset, buffer);
  }

  status append(std::string_view bytes) override {
    VITRINE_TRY(disk_.check_power());
    const auto fits = bytes.substr(0, disk_.room.value_or(bytes.size()));
    if (disk_.room)
      *disk_.room -= fits.size();
    VITRINE_TRY(real_->append(fits));
    return fits.size() == bytes.size() ? status{} : fail(cluster::disk_full_error());
  }

  status truncate(std::uint64_t size) override {
    VITRINE_TRY(disk_.check_power());
    *synced_size_ = std::min(*synced_size_, size);
    return real_->truncate(size);
  }

  status sync() override {
    VITRINE_TRY(disk_.check_power());
    if (disk_.fail_syncs)
      return fail(errc::io, "The disk failed to sync");
    *synced_size_ = size();
    return {};
  }

 private:
  faulty_disk& disk_;
  std::unique_ptr<file> real_;
  std::shared_ptr<std::uint64_t> synced_size_;
};

status faulty_disk::check_power() const {
  return powered_ ? status{} : fail(errc::io, "The power is off");
}

void faulty_disk::restore_power(std::uint64_t torn_bytes) {
  for (const auto& path : std::exchange(unsynced_names_, {}))
    fs::remove(path);
  for (const auto& [path, synced] : std::exchange(synced_sizes_, {}))
    if (fs::exists(path))
      fs::resize_file(path, std::min(fs::file_size(path), *synced + torn_bytes));
  powered_ = true;
}

result<std::unique_ptr<cluster::file>> faulty_disk::open(const fs::path& path, open_mode mode) {
  if (mode == open_mode::read)
    return local_disk().open(path, mode);
  VITRINE_TRY(check_power());
  auto real = VITRINE_TRY(local_disk().open(path, mode));
  auto synced = std::make_shared<std::uint64_t>(real->size());
  if (mode == open_mode::create) {
    unsynced_names_.insert(path);
    synced_sizes_[path] = synced;
  } else if (mode == open_mode::append) {
    synced = synced_sizes_.try_emplace(path, synced).first->second;
  }
  return std::make_unique<tracked_file>(*this, std::move(real), std::move(synced));
}

status faulty_disk::rename(const fs::path& from, const fs::path& to) {
  VITRINE_TRY(check_power());
  if (!fs::exists(to))
    unsynced_names_.insert(to);
  if (auto moved = synced_sizes_.extract(from))
    synced_sizes_[to] = moved.mapped();
  return local_disk().rename(from, to);
}

status faulty_disk::remove(const fs::path& path) {
  VITRINE_TRY(check_power());
  return local_disk().remove(path);
}

status faulty_disk::make_folder(const fs::path& path) {
  VITRINE_TRY(check_power());
  fs::create_directories(path);
  return {};
}

status faulty_disk::sync_folder(const fs::path& path) {
  VITRINE_TRY(check_power());
  std::erase_if(unsynced_names_, [&](const fs::path& name) { return name.parent_path() == path; });
  return {};
}

result<std::vector<std::string>> faulty_disk::list(const fs::path& folder) {
  return local_disk().list(folder);
}

result<std::uint64_t> faulty_disk::free_bytes(const fs::path& /*folder*/) {
  // Always roomy, so that a test of `room` reaches the failing write itself.
  return std::uint64_t{1} << 40;
}

}  // namespace vitrine::test
