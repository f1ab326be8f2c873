#pragma once

#include <cstdint>
#include <string>
#include <string_view>

// The two wire types of protobuf that a product uses: varints and sized bytes.

namespace vitrine::feeds::wire {

inline void put_varint(std::uint64_t value, std::string& out) {
  for (; value >= 0x80; value >>= 7)
    out += static_cast<char>(value | 0x80);
  out += static_cast<char>(value);
}

inline void put_number(int field, std::uint64_t value, std::string& out) {
  put_varint(field << 3, out);
  put_varint(value, out);
}

/// Starts a text or a message whose `size` bytes the caller appends.
inline void put_heading(int field, std::size_t size, std::string& out) {
  put_varint(field << 3 | 2, out);
  put_varint(size, out);
}

inline void put_bytes(int field, std::string_view bytes, std::string& out) {
  put_heading(field, bytes.size(), out);
  out += bytes;
}

/// Takes a varint off bytes that this program wrote.
inline std::uint64_t take_varint(std::string_view& in) {
  std::uint64_t value = 0;
  for (int shift = 0; shift < 64 && !in.empty(); shift += 7) {
    const auto byte = static_cast<unsigned char>(in.front());
    in.remove_prefix(1);
    value |= std::uint64_t{byte & 0x7fU} << shift;
    if (byte < 0x80)
      break;
  }
  return value;
}

/// Takes a size and then that many bytes.
inline std::string_view take_sized(std::string_view& in) {
  const auto size = take_varint(in);
  const auto bytes = in.substr(0, size);
  in.remove_prefix(bytes.size());
  return bytes;
}

struct field {
  int number = 0;
  /// One of the two, by wire type.
  std::uint64_t value = 0;
  std::string_view bytes{};
};

/// Takes the next field off a serialised message.
inline field take_field(std::string_view& in) {
  const auto tag = take_varint(in);
  const auto number = static_cast<int>(tag >> 3);
  return (tag & 7) == 0 ? field{number, take_varint(in)} : field{number, 0, take_sized(in)};
}

/// Field `number` of a serialised message. Empty if it is absent.
inline field find_field(std::string_view message, int number) {
  while (!message.empty())
    if (const auto next = take_field(message); next.number == number)
      return next;
  return {};
}

}  // namespace vitrine::feeds::wire
