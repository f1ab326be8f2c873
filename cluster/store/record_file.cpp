#include "cluster/store/record_file.hpp"

#include <array>

#include <xxhash.h>

#include "cluster/store/keys.hpp"

namespace vitrine::cluster {
namespace {

constexpr std::size_t record_header_bytes = 24;

/// The offset is mixed in so that a record quoted inside another never passes for one.
std::string record_header(std::uint64_t offset, std::string_view payload, std::uint64_t synced_size) {
  auto header =
      std::string(record_mark) + ordered(static_cast<std::uint32_t>(payload.size())) + ordered(synced_size);
  const auto seed = XXH3_64bits_withSeed(header.data(), header.size(), offset);
  return header + ordered<std::uint64_t>(XXH3_64bits_withSeed(payload.data(), payload.size(), seed));
}

}  // namespace

status append_record(file& to, std::string_view payload, std::uint64_t synced_size) {
  if (payload.size() > max_record_bytes)
    return fail(errc::too_large, "A log record would be over 256 MiB");
  auto header = record_header(to.size(), payload, synced_size);
  if (payload.size() < 4096)
    return to.append(header.append(payload));
  VITRINE_TRY(to.append(header));
  return to.append(payload);
}

result<std::optional<std::uint64_t>> record_reader::read_at(std::uint64_t offset) {
  std::array<char, record_header_bytes> bytes{};
  const std::string_view header(bytes.data(), VITRINE_TRY(source_.read(offset, bytes)));
  if (header.size() < record_header_bytes || !header.starts_with(record_mark))
    return std::nullopt;
  const auto size = from_ordered<std::uint32_t>(header.substr(4));
  const auto synced_size = from_ordered<std::uint64_t>(header.substr(8));
  if (size > max_record_bytes || offset + record_header_bytes + size > source_.size())
    return std::nullopt;
  payload_.resize(size);
  VITRINE_TRY(source_.read(offset + record_header_bytes, payload_));
  return header == record_header(offset, payload_, synced_size) ? std::optional(synced_size) : std::nullopt;
}

result<std::optional<std::string_view>> record_reader::next() {
  if (!VITRINE_TRY(read_at(offset_)))
    return std::nullopt;
  offset_ += record_header_bytes + payload_.size();
  return payload_;
}

result<bool> record_reader::stopped_at_damage() {
  std::string rest(source_.size() - offset_, '\0');
  rest.resize(VITRINE_TRY(source_.read(offset_, rest)));
  for (auto at = rest.find(record_mark, 1); at != std::string::npos; at = rest.find(record_mark, at + 1))
    if (VITRINE_TRY(read_at(offset_ + at)).value_or(0) > offset_)
      return true;
  return false;
}

}  // namespace vitrine::cluster
