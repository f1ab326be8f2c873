#include "actors/feeds/rows/links.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace vitrine::feeds {
namespace {

/// The size of "http://" or "https://" at the start of `text`, or zero.
std::size_t scheme_bytes(std::string_view text) {
  for (const std::string_view scheme : {"https://", "http://"})
    if (text.starts_with(scheme) || starts_with_any_case(text, scheme))
      return scheme.size();
  return 0;
}

bool starts_with_host(std::string_view text) {
  std::size_t size = 0;
  for (; size < text.size() && text[size] != '/' && text[size] != '?' && text[size] != '#'; ++size)
    if (const char c = text[size]; c == ' ' || c == '\\' || c == '"' || c == '<' || c == '>')
      return false;
  return size > 0 && text[0] != ':' && text[size - 1] != '@';
}

}  // namespace

reading<std::string_view> read_link(std::string_view text, std::string& scratch) {
  unsigned char lowest = 0xff;
  for (const unsigned char c : text)
    lowest = std::min(lowest, c);
  const auto scheme = text.substr(0, scheme_bytes(text));
  if (scheme.empty() || lowest < ' ' || !starts_with_host(text.substr(scheme.size())))
    return flawed("invalid_link", text,
                  "is not a web address. Write it in full, from https:// or http:// on.");
  if (lowest > ' ' && (scheme == "https://" || scheme == "http://"))
    return text;
  scratch.clear();
  std::ranges::transform(scheme, std::back_inserter(scratch), to_lower);
  for (const char& c : text.substr(scheme.size()))
    scratch += c == ' ' ? "%20" : std::string_view(&c, 1);
  return scratch;
}

std::string_view take_link(std::string_view& list) {
  auto comma = list.find(',');
  for (; comma != std::string_view::npos; comma = list.find(',', comma + 1)) {
    const auto after = list.substr(std::min(list.find_first_not_of(',', comma), list.size()));
    if (after.empty() || trim(after).data() != after.data() || scheme_bytes(after) != 0) {
      const auto link = trim(list.substr(0, comma));
      list = trim(after);
      return link;
    }
    comma = list.size() - after.size();
  }
  return std::exchange(list, {});
}

}  // namespace vitrine::feeds
