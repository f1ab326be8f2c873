#include "tests/system/support/json_text.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>

namespace vitrine::test {
namespace {

namespace json = boost::json;

const json::value* find_value(const json::value& within, std::string_view pointer) {
  json::error_code missing;
  return within.find_pointer(pointer, missing);
}

std::string text_of(const json::value* value) {
  if (value == nullptr)
    return "(absent)";
  return value->is_string() ? std::string(value->get_string()) : json::serialize(*value);
}

std::string differences(const json::value* actual, const json::value& expected, const std::string& path) {
  std::string lines;
  if (actual != nullptr && actual->is_object() && expected.is_object()) {
    for (const auto& member : expected.get_object())
      lines += differences(actual->get_object().if_contains(member.key()), member.value(),
                           path + '/' + std::string(member.key()));
  } else if (actual != nullptr && actual->is_array() && expected.is_array() &&
             actual->get_array().size() == expected.get_array().size()) {
    for (std::size_t i = 0; i < expected.get_array().size(); ++i)
      lines += differences(&actual->at(i), expected.at(i), fmt::format("{}/{}", path, i));
  } else if (actual == nullptr || *actual != expected) {
    lines = fmt::format("{} is {}, not {}\n", path, actual != nullptr ? json::serialize(*actual) : "absent",
                        json::serialize(expected));
  }
  return lines;
}

}  // namespace

std::string json_text::operator[](std::string_view pointer) const {
  return text_of(find_value(json::parse(body), pointer));
}

std::vector<std::string> json_text::each(std::string_view list, std::string_view pointer) const {
  const auto parsed = json::parse(body);
  const auto* items = find_value(parsed, list);
  if (items == nullptr || !items->is_array())
    throw std::runtime_error(fmt::format("{} is not a list in {}", list, body));
  std::vector<std::string> values;
  for (const auto& item : items->get_array())
    values.push_back(text_of(find_value(item, pointer)));
  return values;
}

std::string json_text::differences_from(std::string_view expected) const {
  const auto parsed = json::parse(body);
  return differences(&parsed, json::parse(expected), "");
}

}  // namespace vitrine::test
