#include "actors/feeds/runs/row_sorter.hpp"

#include <cstring>

namespace vitrine::feeds {
namespace {

/// Comes before a packed row's id and cells. It never outlives the process, so its layout is free.
struct row_header {
  std::uint64_t line;
  std::uint64_t hash;
  std::uint32_t cells_size;
  std::uint32_t member;
  std::uint32_t id_size;
  std::uint32_t rejected;

  static row_header at(std::string_view packed) {
    row_header header{};
    std::memcpy(&header, packed.data(), sizeof header);
    return header;
  }

  std::size_t packed_size() const { return sizeof(row_header) + id_size + cells_size; }
};

raw_row unpack_row(std::string_view packed) {
  const auto header = row_header::at(packed);
  return {.where = {header.member, header.line},
          .id = packed.substr(sizeof header, header.id_size),
          .cells = packed.substr(sizeof header + header.id_size, header.cells_size),
          .hash = header.hash,
          .rejected = header.rejected != 0};
}

/// Fills `sorted` with the rows of `packed`, which are in the file's order.
void sort_rows(std::string_view packed, std::string& sorted) {
  struct indexed {
    std::string_view id;
    std::string_view row;
  };
  std::vector<indexed> index;
  while (!packed.empty()) {
    const auto header = row_header::at(packed);
    index.push_back({packed.substr(sizeof header, header.id_size), packed.substr(0, header.packed_size())});
    packed.remove_prefix(header.packed_size());
  }
  std::ranges::sort(index, {}, [](const indexed& each) { return std::pair(each.id, each.row.data()); });
  sorted.clear();
  for (const auto& each : index)
    sorted += each.row;
}

/// Reads one sorted stretch through a small window.
class stretch_reader {
 public:
  stretch_reader(const spill_file& file, spill_file::extent unread, std::string window = {})
      : file_(&file), unread_(unread), window_(std::move(window)) {}

  const raw_row& row() const { return row_; }

  /// False at the end.
  result<bool> next() {
    if (used_ == window_.size() && unread_.size == 0)
      return false;
    VITRINE_TRY(hold(sizeof(row_header)));
    const auto size = row_header::at(std::string_view(window_).substr(used_)).packed_size();
    VITRINE_TRY(hold(size));
    row_ = unpack_row(std::string_view(window_).substr(used_, size));
    used_ += size;
    return true;
  }

 private:
  static constexpr std::size_t window_bytes = 32 << 10;

  status hold(std::size_t bytes) {
    const auto left = window_.size() - used_;
    if (left >= bytes)
      return {};
    const auto more = std::min<std::size_t>(unread_.size, std::max(bytes, window_bytes) - left);
    std::memmove(window_.data(), window_.data() + std::exchange(used_, 0), left);
    window_.resize(left + more);
    if (window_.capacity() > 4 * std::max(window_.size(), window_bytes))
      window_.shrink_to_fit();
    VITRINE_TRY(file_->read(unread_.offset, std::span(window_).subspan(left)));
    unread_ = {unread_.offset + more, unread_.size - more};
    return {};
  }

  const spill_file* file_;
  spill_file::extent unread_;
  std::string window_;
  std::size_t used_ = 0;
  raw_row row_;
};

bool has_later_row(const stretch_reader* left, const stretch_reader* right) {
  return std::tie(left->row().id, left->row().where) > std::tie(right->row().id, right->row().where);
}

}  // namespace

row_sorter::row_sorter(const cluster::platform& platform, const cluster::blob_store& blobs,
                       std::size_t partitions, std::size_t buffer_bytes)
    : platform_(platform),
      buffer_bytes_(buffer_bytes),
      file_(blobs),
      stretches_(partitions),
      filling_(partitions),
      spilling_(partitions),
      spilled_(platform.waiter) {}

row_sorter::~row_sorter() {
  std::ignore = finish();
}

status row_sorter::add(std::size_t partition, const raw_row& row) {
  const row_header header{row.where.line,
                          row.hash,
                          static_cast<std::uint32_t>(row.cells.size()),
                          row.where.member,
                          static_cast<std::uint32_t>(row.id.size()),
                          row.rejected ? 1U : 0U};
  filling_[partition]
      .append(reinterpret_cast<const char*>(&header), sizeof header)
      .append(row.id)
      .append(row.cells);
  filled_bytes_ += header.packed_size();
  if (filled_bytes_ < buffer_bytes_)
    return {};
  VITRINE_TRY(finish());
  filling_.swap(spilling_);
  filled_bytes_ = 0;
  is_spilling_ = true;
  platform_.lanes.post(
      [this, spilled = spilled_] { spilled.push(cluster::guarded([this] { return spill(spilling_); })); });
  return {};
}

status row_sorter::finish() {
  return std::exchange(is_spilling_, false) ? spilled_.pop() : status{};
}

status row_sorter::spill(buffer& full) {
  std::string sorted;
  for (std::size_t partition = 0; partition < full.size(); ++partition) {
    auto& rows = full[partition];
    if (rows.empty())
      continue;
    sort_rows(rows, sorted);
    stretches_[partition].push_back(VITRINE_TRY(file_.write(sorted)));
    rows.clear();
    // Or a file that filled each partition in turn would end with every one as large as the whole buffer.
    if (rows.capacity() > 4 * buffer_bytes_ / full.size())
      rows.shrink_to_fit();
  }
  return {};
}

status row_sorter::read(std::size_t partition, const std::function<status(const raw_row&)>& take) const {
  std::vector<stretch_reader> readers;
  readers.reserve(stretches_[partition].size() + 1);
  for (const auto& stretch : stretches_[partition])
    readers.emplace_back(file_, stretch);
  std::string last;
  sort_rows(filling_[partition], last);
  readers.emplace_back(file_, spill_file::extent{}, std::move(last));

  std::vector<stretch_reader*> heap;
  for (auto& reader : readers)
    if (VITRINE_TRY(reader.next()))
      heap.push_back(&reader);
  std::ranges::make_heap(heap, has_later_row);
  while (!heap.empty()) {
    std::ranges::pop_heap(heap, has_later_row);
    VITRINE_TRY(take(heap.back()->row()));
    if (VITRINE_TRY(heap.back()->next()))
      std::ranges::push_heap(heap, has_later_row);
    else
      heap.pop_back();
  }
  return {};
}

}  // namespace vitrine::feeds
