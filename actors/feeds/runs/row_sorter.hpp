#pragma once

#include "actors/feeds/rows/rows.hpp"
#include "actors/feeds/runs/spill_file.hpp"
#include "cluster/platform/channel.hpp"

namespace vitrine::feeds {

/// Sorts a file's rows by (partition, id, place) in bounded memory. A full buffer is sorted and spilled on
/// another thread while the next one fills.
class row_sorter {
 public:
  row_sorter(const cluster::platform& platform, const cluster::blob_store& blobs, std::size_t partitions,
             std::size_t buffer_bytes);
  ~row_sorter();

  status add(std::size_t partition, const raw_row& row);

  /// Call it after the last `add`.
  status finish();

  /// Hands over one partition's rows in order. Different partitions may be read at once.
  status read(std::size_t partition, const std::function<status(const raw_row&)>& take) const;

 private:
  /// Each partition's rows, packed one after another.
  using buffer = std::vector<std::string>;

  status spill(buffer& full);

  const cluster::platform& platform_;
  std::size_t buffer_bytes_;
  spill_file file_;
  /// For each partition, its sorted stretches of the file.
  std::vector<std::vector<spill_file::extent>> stretches_;
  buffer filling_;
  std::size_t filled_bytes_ = 0;
  buffer spilling_;
  bool is_spilling_ = false;
  cluster::channel<status> spilled_;
};

}  // namespace vitrine::feeds
