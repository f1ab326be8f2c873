#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "actors/feeds/formats/records.hpp"

namespace vitrine::feeds {

constexpr std::size_t max_item_path_bytes = 1024;

/// The feed's `item_path` as names joined by '/', with no slash at either end.
std::string_view plain_item_path(std::string_view setting);

/// Collects the values of one XML or JSON item at a time, and announces each column when it is first used.
class item_builder {
 public:
  /// Stands for a nested name, such as "shipping/price".
  using path = std::uint32_t;

  /// The path of the item itself.
  static constexpr path root = 0;

  struct value {
    path where = root;
    std::uint32_t group = 0;
    std::size_t offset = 0;
    std::size_t size = 0;
  };

  item_builder(const config::feed_limits& limits, record_sink& sink) : limits_(limits), sink_(sink) {}

  void start(std::uint64_t line);

  /// The path of `name` within `parent`.
  result<path> child(path parent, std::string_view name);

  /// Copies `text`, unless it is empty.
  status add(path where, std::uint32_t group, std::string_view text);

  /// Fails if `bytes` more would not fit in the item.
  status check_room(std::size_t bytes) const;

  /// What was added since `start`. The caller may erase some.
  std::vector<value>& values() { return values_; }

  /// Gives the item to the sink.
  status finish(std::string_view fault = {});

 private:
  static constexpr std::uint32_t unannounced = UINT32_MAX;

  struct node {
    path parent = root;
    std::string name;
    std::map<std::string, path, std::less<>> children;
    /// The path that was asked for after this one. Items tend to repeat their order, which saves the search.
    path successor = root;
    std::uint32_t column = unannounced;
  };

  std::string full_name(path where) const;

  const config::feed_limits& limits_;
  record_sink& sink_;
  std::vector<node> nodes_{1};
  path latest_ = root;
  std::uint32_t columns_ = 0;
  std::uint64_t line_ = 0;
  std::string text_;
  std::vector<value> values_;
  std::vector<cell> cells_;
};

}  // namespace vitrine::feeds
