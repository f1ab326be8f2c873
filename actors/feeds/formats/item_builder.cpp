#include "actors/feeds/formats/item_builder.hpp"

#include <fmt/format.h>

#include "actors/feeds/formats/limits.hpp"
#include "actors/feeds/formats/text.hpp"

namespace vitrine::feeds {

std::string_view plain_item_path(std::string_view setting) {
  setting = without_blanks(setting);
  if (setting.starts_with('/'))
    setting.remove_prefix(1);
  if (setting.ends_with('/'))
    setting.remove_suffix(1);
  return setting;
}

void item_builder::start(std::uint64_t line) {
  line_ = line;
  latest_ = root;
  text_.clear();
  values_.clear();
}

result<item_builder::path> item_builder::child(path parent, std::string_view name) {
  constexpr std::size_t max_name_bytes = 1024;
  const path expected = nodes_[latest_].successor;
  if (expected != root && nodes_[expected].parent == parent && nodes_[expected].name == name) [[likely]]
    return latest_ = expected;

  auto found = nodes_[parent].children.find(name);
  auto where = static_cast<path>(nodes_.size());
  if (found != nodes_[parent].children.end()) {
    where = found->second;
  } else if (nodes_.size() > limits_.max_columns) {
    return too_many_columns(line_, limits_);
  } else if (full_name(parent).size() + name.size() > max_name_bytes) {
    return fail(errc::too_large,
                fmt::format("The item at line {} has a name of over {} bytes", line_, max_name_bytes),
                "Shorten the name");
  } else {
    nodes_[parent].children.emplace(name, where);
    nodes_.push_back({.parent = parent, .name = std::string(name)});
  }
  nodes_[latest_].successor = where;
  return latest_ = where;
}

status item_builder::check_room(std::size_t bytes) const {
  // Each value counts for a little more than its text, or a list of tiny ones would outgrow the limit.
  constexpr std::size_t bytes_per_value = 8;
  if (text_.size() + values_.size() * bytes_per_value + bytes > limits_.max_row_bytes) [[unlikely]]
    return row_too_large(line_, limits_);
  return {};
}

status item_builder::add(path where, std::uint32_t group, std::string_view text) {
  if (text.empty())
    return {};
  VITRINE_TRY(check_room(text.size()));
  values_.push_back({where, group, text_.size(), text.size()});
  text_.append(text);
  return {};
}

status item_builder::finish(std::string_view fault) {
  cells_.clear();
  for (const value& next : values_) {
    std::uint32_t& column = nodes_[next.where].column;
    if (column == unannounced) [[unlikely]] {
      column = columns_++;
      VITRINE_TRY(sink_.column(full_name(next.where)));
    }
    cells_.push_back({column, next.group, {text_.data() + next.offset, next.size}});
  }
  return sink_.add({line_, cells_, fault});
}

std::string item_builder::full_name(path where) const {
  const node& last = nodes_[where];
  return last.parent == root ? last.name : full_name(last.parent) + '/' + last.name;
}

}  // namespace vitrine::feeds
