#include "cluster/store/data_folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <google/protobuf/util/json_util.h>
#include <sys/file.h>
#include <unistd.h>

#include "messages/json.hpp"
#include "messages/version.hpp"

namespace vitrine::cluster {
namespace {

constexpr std::uint32_t max_shards = 1024;

result<std::shared_ptr<const int>> lock_folder(const std::filesystem::path& root) {
  std::shared_ptr<const int> descriptor(new int(::open(root.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)),
                                        [](const int* held) {
                                          ::close(*held);
                                          delete held;
                                        });
  if (::flock(*descriptor, LOCK_EX | LOCK_NB) != 0)
    return fail(errc::conflict, fmt::format("Another process is using the data folder {}", root.string()),
                "Stop it, or choose another folder");
  return descriptor;
}

}  // namespace

status check_manifest(const pb::Manifest& manifest, const std::string& what) {
  if (manifest.format() > storage_format)
    return fail(
        errc::corrupt,
        fmt::format("{} has storage format {}, written by {}, but this is vitrine {}, which reads format {}",
                    what, manifest.format(), manifest.written_by(), program_version, storage_format),
        "Use the newer program");
  if (manifest.format() == 0 || manifest.shards() == 0 || manifest.shards() > max_shards)
    return fail(errc::corrupt,
                fmt::format("{} names no storage format with 1 to {} shards", what, max_shards));
  return {};
}

result<data_folder> data_folder::inspect(disk& disk, const std::filesystem::path& root) {
  const auto text = read_whole(disk, root / manifest_name);
  if (!text && text.error().code == errc::not_found)
    return fail(errc::not_found,
                fmt::format("{} is not a data folder: it has no {}", root.string(), manifest_name));
  data_folder folder;
  folder.root_ = root;
  // A newer format may add fields, and must still be refused by its number.
  google::protobuf::util::JsonParseOptions lenient;
  lenient.ignore_unknown_fields = true;
  if (!google::protobuf::util::JsonStringToMessage(VITRINE_TRY(text), &folder.manifest_, lenient).ok())
    return fail(errc::corrupt, fmt::format("{} is damaged", (root / manifest_name).string()));
  VITRINE_TRY(check_manifest(folder.manifest_, "The data folder " + root.string()));
  return folder;
}

result<data_folder> data_folder::claim(disk& disk, const std::filesystem::path& root, std::uint32_t shards) {
  VITRINE_TRY(disk.make_folder(root));
  auto lock = VITRINE_TRY(lock_folder(root));
  const auto names = VITRINE_TRY(disk.list(root));
  if (!std::ranges::binary_search(names, manifest_name)) {
    for (const auto* ours : {"bases", "blobs", "log", "scratch", "store"})
      if (std::ranges::binary_search(names, ours))
        return fail(errc::conflict,
                    fmt::format("{} holds {} but no {}, so it is not a data folder", root.string(), ours,
                                manifest_name),
                    "Choose an empty folder");
    pb::Manifest manifest;
    manifest.set_format(storage_format);
    manifest.set_shards(shards);
    manifest.set_written_by(fmt::format("vitrine {}", program_version));
    VITRINE_TRY(check_manifest(manifest, "The setting storage.shards"));
    VITRINE_TRY(write_whole(disk, root / manifest_name, to_json(manifest) + "\n"));
  }
  auto folder = VITRINE_TRY(inspect(disk, root));
  folder.lock_ = std::move(lock);
  VITRINE_TRY(disk.remove(folder.scratch()));
  for (const auto& part : {folder.bases(), folder.blobs(), folder.log(), folder.scratch()})
    VITRINE_TRY(disk.make_folder(part));
  return folder;
}

}  // namespace vitrine::cluster
