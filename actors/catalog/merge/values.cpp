#include "actors/catalog/merge/values.hpp"

#include <google/protobuf/io/coded_stream.h>
#include <google/protobuf/wire_format_lite.h>

#include "actors/catalog/values/fields.hpp"
#include "messages/product.pb.h"

namespace vitrine::catalog {
namespace {

using wire = google::protobuf::internal::WireFormatLite;

class field_reader {
 public:
  explicit field_reader(std::string_view message)
      : message_(message),
        stream_(reinterpret_cast<const std::uint8_t*>(message.data()), static_cast<int>(message.size())) {}

  bool at_end() const { return position() == message_.size(); }

  /// False if the bytes are not a field.
  bool read(field_value& value) {
    const auto start = position();
    const auto tag = stream_.ReadTag();
    value = {wire::GetTagFieldNumber(tag)};
    if (wire::GetTagWireType(tag) == wire::WIRETYPE_LENGTH_DELIMITED) {
      int size = 0;
      if (!stream_.ReadVarintSizeAsInt(&size))
        return false;
      value.content = message_.substr(position(), size);
      if (!stream_.Skip(size))
        return false;
    } else if (!wire::SkipField(&stream_, tag)) {
      return false;
    }
    value.bytes = message_.substr(start, position() - start);
    return value.number > 0 && value.number < field_set::capacity;
  }

 private:
  std::size_t position() const { return static_cast<std::size_t>(stream_.CurrentPosition()); }

  std::string_view message_;
  google::protobuf::io::CodedInputStream stream_;
};

}  // namespace

std::string field_value::path() const {
  return attribute.empty() ? std::string(field_name(number))
                           : std::string(attribute_prefix).append(attribute);
}

result<field_values> split_product(std::string_view product) {
  const auto malformed = [] { return fail(errc::corrupt, "A product's bytes are not in their stored form"); };
  field_values values;
  values.reserve(24);
  for (field_reader reader(product); !reader.at_end();) {
    field_value next;
    if (!reader.read(next))
      return malformed();
    if (next.number == pb::Product::kAttributesFieldNumber) {
      field_value name;
      if (!field_reader(next.content).read(name) || name.number != pb::Attribute::kNameFieldNumber)
        return malformed();
      next.attribute = name.content;
    }
    if (values.empty() || values.back().place() < next.place())
      values.push_back(next);
    else if (values.back().place() == next.place())
      values.back().bytes = {values.back().bytes.data(), values.back().bytes.size() + next.bytes.size()};
    else
      return malformed();
  }
  return values;
}

std::string join_product(std::span<const field_value> values) {
  std::size_t size = 0;
  for (const auto& value : values)
    size += value.bytes.size();
  std::string product;
  product.reserve(size);
  for (const auto& value : values)
    product += value.bytes;
  return product;
}

field_set fields_in(std::span<const field_value> values) {
  field_set present;
  for (const auto& value : values)
    present.add(value.number);
  return present;
}

result<std::string> patch_product(std::string_view base, std::string_view changes, const path_set& paths) {
  auto kept = VITRINE_TRY(split_product(base));
  auto taken = VITRINE_TRY(split_product(changes));
  const auto covered = [&](const field_value& value) { return paths.covers(value.number, value.attribute); };
  std::erase_if(kept, covered);
  std::erase_if(taken, std::not_fn(covered));
  field_values both;
  std::ranges::merge(kept, taken, std::back_inserter(both), {}, &field_value::place, &field_value::place);
  return join_product(both);
}

result<std::vector<std::string>> differing_paths(std::string_view left, std::string_view right) {
  const auto whole = [](const field_value& value) { return std::pair(value.place(), value.bytes); };
  const auto left_values = VITRINE_TRY(split_product(left));
  const auto right_values = VITRINE_TRY(split_product(right));
  field_values differing;
  std::ranges::set_symmetric_difference(left_values, right_values, std::back_inserter(differing), {}, whole,
                                        whole);
  std::vector<std::string> paths;
  for (const auto& value : differing)
    if (auto path = value.path(); paths.empty() || paths.back() != path)
      paths.push_back(std::move(path));
  return paths;
}

}  // namespace vitrine::catalog
