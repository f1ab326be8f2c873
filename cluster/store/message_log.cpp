#include "cluster/store/message_log.hpp"

#include <charconv>

#include <spdlog/spdlog.h>

#include "cluster/store/record_file.hpp"
#include "messages/wire.hpp"

namespace vitrine::cluster {

result<std::vector<std::uint64_t>> log_segments::numbers() const {
  std::vector<std::uint64_t> found;
  for (const auto& name : VITRINE_TRY(disk_.list(folder_))) {
    std::uint64_t number = 0;
    std::from_chars(name.data(), name.data() + name.size(), number);
    if (path(number).filename() == name)
      found.push_back(number);
  }
  return found;
}

std::filesystem::path log_segments::path(std::uint64_t number) const {
  return folder_ / fmt::format("{:012}.log", number);
}

result<std::uint64_t> log_segments::read(std::uint64_t first,
                                         const std::function<status(pb::Entry&)>& take) const {
  return read(VITRINE_TRY(open_from(first)), first, take);
}

result<std::vector<segment_file>> log_segments::open_from(std::uint64_t first) const {
  const auto all = VITRINE_TRY(numbers());
  std::vector<segment_file> opened;
  for (const auto number : all) {
    if (number < first && number != all.back())
      continue;
    auto source = VITRINE_TRY(disk_.open(path(number), open_mode::read));
    opened.push_back({number, std::move(source)});
  }
  return opened;
}

result<std::uint64_t> log_segments::read(const std::vector<segment_file>& opened, std::uint64_t first,
                                         const std::function<status(pb::Entry&)>& take) const {
  std::uint64_t whole_bytes = 0;
  pb::Entry entry;
  for (const auto& [number, source] : opened) {
    record_reader reader(*source);
    while (const auto payload = VITRINE_TRY(reader.next())) {
      VITRINE_TRY(from_bytes(*payload, entry));
      if (number >= first)
        VITRINE_TRY(take(entry));
    }
    whole_bytes = reader.offset();
    if (whole_bytes < source->size() &&
        (number != opened.back().number || VITRINE_TRY(reader.stopped_at_damage())))
      return fail(errc::corrupt, fmt::format("{} is damaged at byte {}", path(number).string(), whole_bytes),
                  "Restore the data folder from a backup or an exported log");
  }
  return whole_bytes;
}

result<std::optional<instant>> log_segments::first_time(std::uint64_t number) const {
  const auto source = VITRINE_TRY(disk_.open(path(number), open_mode::read));
  record_reader reader(*source);
  const auto payload = VITRINE_TRY(reader.next());
  if (!payload)
    return std::nullopt;
  return from_micros(VITRINE_TRY(from_bytes<pb::Entry>(*payload)).time());
}

message_log::message_log(const platform& platform, std::filesystem::path folder,
                         const config::storage_settings& settings, metrics& metrics)
    : platform_(platform),
      folder_(std::move(folder)),
      settings_(settings),
      segments_(platform.disk, folder_),
      bytes_written_(metrics.counter("vitrine_log_bytes_total", "Bytes appended to the message log.")),
      sync_seconds_(
          metrics.seconds("vitrine_log_sync_seconds", "Time taken by each sync of the message log.")),
      gate_(platform.waiter) {}

status message_log::recover(std::uint64_t first, std::uint64_t lowest_new,
                            const std::function<status(pb::Entry&)>& take) {
  VITRINE_TRY(platform_.disk.make_folder(folder_));
  const auto numbers = VITRINE_TRY(segments_.numbers());
  segment_ = std::max(first, lowest_new);
  if (numbers.empty())
    return {};
  // A killed process may have left whole entries unsynced. They must be durable before the store shows them.
  auto last = VITRINE_TRY(platform_.disk.open(segments_.path(numbers.back()), open_mode::append));
  VITRINE_TRY(last->sync());
  const auto whole_bytes = VITRINE_TRY(segments_.read(first, take));
  if (whole_bytes < last->size()) {
    spdlog::warn("Dropping {} bytes that were never acknowledged from the end of the log",
                 last->size() - whole_bytes);
    VITRINE_TRY(last->truncate(whole_bytes));
    VITRINE_TRY(last->sync());
  }
  if (numbers.back() >= segment_) {
    segment_ = file_segment_ = numbers.back();
    segment_used_ = true;
    file_ = std::move(last);
  }
  return {};
}

void message_log::append(std::string entry, on_durable done) {
  const std::lock_guard lock(mutex_);
  queue_.push_back({std::move(entry), std::move(done)});
  if (!std::exchange(writing_, true))
    platform_.log.post(gate_.guard([this] { write_queued(); }));
}

void message_log::write_queued() {
  std::unique_lock lock(mutex_);
  const auto group = std::exchange(queue_, {});
  const auto segment = segment_;
  segment_used_ = true;
  for (std::size_t i = 0; i < group.size(); ++i)
    uninstalled_.insert(segment);
  lock.unlock();

  const auto outcome = write_group(group, segment);
  if (outcome && file_->size() >= settings_.log_segment_bytes)
    close_segment();
  for (const auto& member : group) {
    if (!outcome && outcome.error().code != errc::unavailable)
      installed(segment);
    member.done(outcome.map([&] { return segment; }));
  }

  lock.lock();
  writing_ = !queue_.empty();
  if (writing_)
    platform_.log.post(gate_.guard([this] { write_queued(); }));
}

status message_log::write_group(const std::vector<waiting>& group, std::uint64_t segment) {
  VITRINE_TRY(health());
  if (VITRINE_TRY(platform_.disk.free_bytes(folder_)) < settings_.min_free_bytes)
    return fail(disk_full_error());
  VITRINE_TRY(open_segment(segment));

  const auto synced_size = file_->size();
  status written;
  for (auto member = group.begin(); written && member != group.end(); ++member)
    written = append_record(*file_, member->entry, synced_size);
  // Taking a failed group back out keeps the log whole, so writes can go on once there is room.
  if (!written)
    if (const auto undone = file_->truncate(synced_size); !undone)
      return break_down(undone.error());

  const auto start = platform_.clock.now();
  if (const auto synced = file_->sync(); !synced)
    return break_down(synced.error());
  sync_seconds_.Observe(std::chrono::duration<double>(platform_.clock.now() - start).count());
  bytes_written_.Increment(static_cast<double>(file_->size() - synced_size));
  return written;
}

status message_log::open_segment(std::uint64_t segment) {
  if (segment == file_segment_)
    return {};
  auto opened = VITRINE_TRY(platform_.disk.open(segments_.path(segment), open_mode::create));
  VITRINE_TRY(platform_.disk.sync_folder(folder_));
  file_ = std::move(opened);
  file_segment_ = segment;
  return {};
}

tl::unexpected<error> message_log::break_down(const error& why) {
  const std::lock_guard lock(mutex_);
  broken_ = error{errc::unavailable,
                  "The message log could not be synced, so this node takes no writes. " + why.cause,
                  "Check the disk, then restart the node"};
  spdlog::critical(broken_->detail());
  return fail(*broken_);
}

void message_log::installed(std::uint64_t segment) {
  const std::lock_guard lock(mutex_);
  uninstalled_.erase(uninstalled_.find(segment));
}

std::uint64_t message_log::floor() const {
  const std::lock_guard lock(mutex_);
  return uninstalled_.empty() ? segment_ : *uninstalled_.begin();
}

void message_log::close_segment() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(segment_used_, false))
    ++segment_;
}

status message_log::health() const {
  const std::lock_guard lock(mutex_);
  return broken_ ? fail(*broken_) : status{};
}

}  // namespace vitrine::cluster
