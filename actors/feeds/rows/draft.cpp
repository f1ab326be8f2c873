#include "actors/feeds/rows/draft.hpp"

#include <algorithm>
#include <cstring>

#include "actors/feeds/rows/spelling.hpp"
#include "actors/feeds/rows/wire.hpp"

// A packed value is its field, its part and leaf, its flags, then its label (if flagged) and its text, each
// after its size as a varint.

namespace vitrine::feeds {
namespace {

constexpr std::uint8_t continues_flag = 0x40;
constexpr std::uint8_t label_flag = 0x80;
constexpr std::size_t max_overhead_bytes = 3 + 2 * 5;

char* copy_sized(std::string_view text, char* out) {
  auto size = text.size();
  for (; size >= 0x80; size >>= 7)
    *out++ = static_cast<char>(size | 0x80);
  *out++ = static_cast<char>(size);
  std::memcpy(out, text.data(), text.size());
  return out + text.size();
}

bool shares_structure(const draft_value& first, const draft_value& next) {
  return first.to->field == next.to->field && first.to->part != 0 && next.to->part != 0 &&
         first.group == next.group && first.to->order == next.to->order;
}

}  // namespace

std::string_view draft::find(std::uint8_t field) const {
  std::string_view fallback;
  for (const auto& value : values) {
    if (value.to->field != field)
      continue;
    if (!value.to->is_fallback)
      return value.text;
    if (fallback.empty())
      fallback = value.text;
  }
  return fallback;
}

void draft::add(const target& to, std::string_view text, std::uint32_t group) {
  text = trim(text);
  if (!text.empty())
    add_trimmed(to, text, group);
}

std::string_view draft::keep(std::string text) {
  return kept_.emplace_back(std::move(text));
}

void draft::clear() {
  values.clear();
  fault = {};
  if (!kept_.empty())
    kept_.clear();
}

std::size_t draft::size() const {
  std::size_t bytes = 0;
  for (const auto& value : values)
    bytes += value.text.size() + value.to->label.size();
  return bytes;
}

std::string_view packer::pack(const draft& row) {
  keys_.clear();
  std::size_t room = 0;
  for (std::size_t i = 0; i < row.values.size(); ++i) {
    const auto& value = row.values[i];
    const auto& to = *value.to;
    if (to.field == pb::Product::kIdFieldNumber || to.field >= converted_inputs)
      continue;
    keys_.push_back(std::uint64_t{to.field} << 56 | std::uint64_t{to.is_fallback} << 48 |
                    std::uint64_t{to.order} << 32 | i);
    room += max_overhead_bytes + to.label.size() + value.text.size();
  }
  // Most rows have the same columns as the one before, and so the same order.
  if (keys_ != previous_keys_) {
    previous_keys_ = keys_;
    sorted_keys_ = keys_;
    std::ranges::sort(sorted_keys_);
  }
  if (buffer_.size() < room)
    buffer_.resize(room);
  char* out = buffer_.data();
  const draft_value* previous = nullptr;
  for (const auto key : sorted_keys_) {
    const auto& value = row.values[static_cast<std::uint32_t>(key)];
    const auto& to = *value.to;
    if (to.is_fallback && previous != nullptr && previous->to->field == to.field)
      continue;
    const bool continues = previous != nullptr && shares_structure(*previous, value);
    *out++ = static_cast<char>(to.field);
    *out++ = static_cast<char>(to.part << 4 | to.leaf);
    *out++ = static_cast<char>(value.flags | (continues ? continues_flag : 0) |
                               (to.label.empty() ? 0 : label_flag));
    if (!to.label.empty())
      out = copy_sized(to.label, out);
    out = copy_sized(value.text, out);
    previous = &value;
  }
  return {buffer_.data(), out};
}

void unpack(std::string_view cells, std::vector<packed_value>& values) {
  values.clear();
  while (cells.size() > 3) {
    auto& value = values.emplace_back();
    value.field = cells[0];
    value.part = static_cast<std::uint8_t>(cells[1]) >> 4;
    value.leaf = cells[1] & 15;
    value.flags = cells[2];
    value.continues = (value.flags & continues_flag) != 0;
    cells.remove_prefix(3);
    if ((value.flags & label_flag) != 0)
      value.label = wire::take_sized(cells);
    value.text = wire::take_sized(cells);
  }
}

}  // namespace vitrine::feeds
