#include "cluster/store/blobs.hpp"

#include <absl/strings/escaping.h>
#include <fmt/format.h>
#include <openssl/evp.h>

namespace vitrine::cluster {

struct blob_writer::hasher {
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context{EVP_MD_CTX_new(), EVP_MD_CTX_free};
};

blob_writer::blob_writer(blob_store& store, std::filesystem::path path, std::unique_ptr<file> opened)
    : store_(store), path_(std::move(path)), file_(std::move(opened)), hasher_(std::make_unique<hasher>()) {
  EVP_DigestInit_ex(hasher_->context.get(), EVP_sha256(), nullptr);
}

blob_writer::~blob_writer() {
  // A draft that cannot be removed now is removed at the next start.
  std::ignore = store_.disk_.remove(path_);
}

status blob_writer::append(std::string_view bytes) {
  VITRINE_TRY(store_.check_room(bytes.size()));
  EVP_DigestUpdate(hasher_->context.get(), bytes.data(), bytes.size());
  return file_->append(bytes);
}

result<pinned_blob> blob_writer::finish() {
  std::string digest(32, '\0');
  if (EVP_DigestFinal_ex(hasher_->context.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr) !=
      1)
    return fail(errc::internal, "OpenSSL cannot compute SHA-256");
  VITRINE_TRY(file_->sync());
  return store_.adopt(path_, absl::BytesToHexString(digest));
}

blob_store::blob_store(disk& disk, std::filesystem::path folder, std::filesystem::path scratch,
                       std::uint64_t min_free_bytes)
    : disk_(disk),
      folder_(std::move(folder)),
      scratch_(std::move(scratch)),
      min_free_bytes_(min_free_bytes) {}

result<std::unique_ptr<blob_writer>> blob_store::create() {
  auto path = scratch_ / fmt::format("draft-{}", ++drafts_);
  auto opened = VITRINE_TRY(disk_.open(path, open_mode::create));
  return std::unique_ptr<blob_writer>(new blob_writer(*this, std::move(path), std::move(opened)));
}

result<pinned_blob> blob_store::adopt(const std::filesystem::path& draft, const std::string& id) {
  std::unique_lock lock(pins_->mutex);
  const auto pin = pins_->ids.insert(id);
  lock.unlock();
  pinned_blob pinned(&*pin, [all = pins_, pin](const std::string* /*id*/) {
    const std::lock_guard unpinning(all->mutex);
    all->ids.erase(pin);
  });
  VITRINE_TRY(disk_.rename(draft, folder_ / id));
  VITRINE_TRY(disk_.sync_folder(folder_));
  return pinned;
}

result<std::unique_ptr<file>> blob_store::open(std::string_view id) const {
  return disk_.open(folder_ / std::filesystem::path(id).filename(), open_mode::read);
}

result<std::unique_ptr<file>> blob_store::scratch() const {
  return disk_.open(scratch_, open_mode::scratch);
}

status blob_store::check_room(std::uint64_t bytes) const {
  if (VITRINE_TRY(disk_.free_bytes(folder_)) < min_free_bytes_ + bytes)
    return fail(disk_full_error());
  return {};
}

result<std::vector<std::string>> blob_store::list() const {
  return disk_.list(folder_);
}

status blob_store::collect(const std::function<result<bool>(std::string_view id)>& held) {
  const auto doomed = scratch_ / "doomed";
  for (const auto& id : VITRINE_TRY(list())) {
    // A pin ends only after its hold is committed, so under this lock a wanted blob has one or the other.
    std::unique_lock lock(pins_->mutex);
    if (pins_->ids.contains(id) || VITRINE_TRY(held(id)))
      continue;
    VITRINE_TRY(disk_.rename(folder_ / id, doomed));
    lock.unlock();
    VITRINE_TRY(disk_.remove(doomed));
  }
  return {};
}

}  // namespace vitrine::cluster
