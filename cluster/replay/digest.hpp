#pragma once

#include "cluster/platform/disk.hpp"

namespace vitrine::cluster {

/// A hash, in hexadecimal, of every committed row of every shard in the folder `data`. It is the same after a
/// crash as after a clean stop. A node may be running there: the folder is only read.
result<std::string> digest_folder(disk& disk, const std::filesystem::path& data);

}  // namespace vitrine::cluster
