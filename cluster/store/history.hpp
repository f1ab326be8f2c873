#pragma once

#include "cluster/store/data_folder.hpp"
#include "cluster/store/message_log.hpp"
#include "cluster/store/store.hpp"

// The log is kept in at most two generations. Each is a *base*, a checkpoint of the store, and the segments
// after it; the first generation has the empty store as its base. So what is kept can always be replayed.

namespace vitrine::cluster {

struct log_base {
  std::uint64_t first_segment = 1;
  /// Empty for the empty store.
  std::filesystem::path checkpoint{};
};

/// Oldest first, and never none.
result<std::vector<log_base>> list_bases(disk& disk, const data_folder& folder);

/// Starts a new generation from the store as it is now.
status add_base(const data_folder& folder, store& rows, message_log& log);

/// Keeps the log within its limits of age and size, starting a generation at half of either.
status trim_history(const platform& platform, const data_folder& folder,
                    const config::storage_settings& settings, store& rows, message_log& log);

}  // namespace vitrine::cluster
