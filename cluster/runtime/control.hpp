#pragma once

#include <map>
#include <memory>
#include <mutex>

#include "cluster/store/keys.hpp"
#include "messages/cluster.pb.h"
#include "messages/error.hpp"

namespace vitrine::cluster {

class kind_registry;
class store;

/// The entities of the control shard (settings, keys) as of one commit. Immutable, so any thread may read it.
class control_state {
 public:
  static result<std::shared_ptr<const control_state>> load(const store& rows, const kind_registry& kinds);

  /// This state with a committed entry of the control shard applied.
  result<std::shared_ptr<const control_state>> after(const pb::Entry& entry,
                                                     const kind_registry& kinds) const;

  /// The control shard's sequence.
  std::uint64_t version() const { return version_; }

  /// An entity's view, of the type that its kind was defined with, or null. It lives as long as this state.
  template <class View>
  const View* find(table states, std::string_view owner, std::string_view key = {}) const {
    const auto found = views_.find(std::tuple(states, owner, key));
    return found == views_.end() ? nullptr : static_cast<const View*>(found->second.get());
  }

  /// Calls `take(owner, key, view)` for every entity of a kind, in order.
  template <class View, class Take>
  void for_each(table states, Take take) const {
    for (auto next = views_.lower_bound(address{states, {}, {}});
         next != views_.end() && std::get<0>(next->first) == states; ++next)
      take(std::get<1>(next->first), std::get<2>(next->first), *static_cast<const View*>(next->second.get()));
  }

 private:
  using address = std::tuple<table, std::string, std::string>;

  status set(std::string_view row, std::string_view stored, const kind_registry& kinds);

  std::uint64_t version_ = 0;
  std::map<address, std::shared_ptr<const void>, std::less<>> views_;
};

/// The node's latest `control_state`. It is replaced before the write that changed it is acknowledged.
class control_view {
 public:
  std::shared_ptr<const control_state> get() const {
    const std::lock_guard lock(mutex_);
    return state_;
  }

  void set(std::shared_ptr<const control_state> state) {
    const std::lock_guard lock(mutex_);
    state_.swap(state);
  }

 private:
  mutable std::mutex mutex_;
  std::shared_ptr<const control_state> state_ = std::make_shared<control_state>();
};

}  // namespace vitrine::cluster
