#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// A row's key is its shard, its owner, a zero byte, its table and the table's own key. So a shard, and an
// owner within it, are each one range. Keys here leave out the shard, which the store adds.

namespace vitrine::cluster {

using shard_id = std::uint32_t;

/// Holds settings and keys. Data shards count from 1.
constexpr shard_id control_shard = 0;

/// One byte, unique among the rows of an owner.
enum class table : char {};

inline std::string row_key(std::string_view owner, table of, std::string_view key = {}) {
  std::string row;
  row.reserve(owner.size() + 2 + key.size());
  return std::move(row.append(owner).append({'\0', static_cast<char>(of)}).append(key));
}

struct row_parts {
  std::string_view owner;
  table of;
  std::string_view key;
};

inline row_parts split_row_key(std::string_view row) {
  const auto end = row.find('\0');
  return {row.substr(0, end), table{row.at(end + 1)}, row.substr(end + 2)};
}

/// `value` as bytes that sort as the numbers do.
template <class Unsigned>
std::string ordered(Unsigned value) {
  std::string bytes(sizeof value, '\0');
  for (auto i = sizeof value; i-- > 0; value >>= 8)
    bytes[i] = static_cast<char>(value);
  return bytes;
}

/// Reads what `ordered` wrote at the start of `bytes`.
template <class Unsigned>
Unsigned from_ordered(std::string_view bytes) {
  Unsigned value = 0;
  for (const char byte : bytes.substr(0, sizeof value))
    value = static_cast<Unsigned>(value << 8 | static_cast<unsigned char>(byte));
  return value;
}

/// The first key after all that begin with `prefix`.
inline std::string past_prefix(std::string prefix) {
  while (!prefix.empty() && prefix.back() == '\xff')
    prefix.pop_back();
  if (prefix.empty())
    return "\xff";  // Owners are UTF-8, which has no such byte.
  ++prefix.back();
  return prefix;
}

}  // namespace vitrine::cluster
