#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "messages/feeds.pb.h"

namespace vitrine::feeds {

/// How far the runs at work on this node have come. It is not logged. Any thread may call it.
class progress_board {
 public:
  /// A catalog, a feed's id and a run's number.
  using run_id = std::tuple<std::string, std::uint32_t, std::uint64_t>;

  /// Shows one run's progress for as long as it lives.
  class entry {
   public:
    entry(progress_board& board, run_id id) : board_(board), id_(std::move(id)) {}
    ~entry() {
      const std::lock_guard lock(board_.mutex_);
      board_.runs_.erase(id_);
    }
    entry(const entry&) = delete;
    entry& operator=(const entry&) = delete;

    void set(std::string_view stage, std::uint64_t percent) const {
      const std::lock_guard lock(board_.mutex_);
      auto& progress = board_.runs_[id_];
      progress.set_stage(std::string(stage));
      progress.set_percent(std::max(progress.percent(), static_cast<std::uint32_t>(percent)));
    }

   private:
    progress_board& board_;
    run_id id_;
  };

  std::optional<pb::Run::Progress> find(const run_id& id) const {
    const std::lock_guard lock(mutex_);
    const auto found = runs_.find(id);
    return found == runs_.end() ? std::nullopt : std::optional(found->second);
  }

 private:
  mutable std::mutex mutex_;
  std::map<run_id, pb::Run::Progress> runs_;
};

}  // namespace vitrine::feeds
