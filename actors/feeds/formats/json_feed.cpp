#include "actors/feeds/formats/json_feed.hpp"

#include <optional>

#include <fmt/format.h>

#include "actors/feeds/formats/item_builder.hpp"
#include "actors/feeds/formats/json_parser.hpp"

namespace vitrine::feeds {
namespace {

/// Looks at a file that starts with an object, to tell one product from a wrapper around many.
class json_probe final : public json_handler {
 public:
  json_probe(const config::feed_limits& limits, record_sink& sink) : limits_(limits), sink_(sink) {}

  status open(json_container kind, std::uint64_t /*line*/) override {
    values_ += depth_ == 0 ? 1 : 0;
    ++depth_;
    if (kind == json_container::array && list_depth_ == 0) {
      list_depth_ = depth_;
      has_list_ = true;
    }
    has_listed_objects_ |= kind == json_container::object && list_depth_ > 0;
    return {};
  }

  status close(json_container /*kind*/) override {
    if (depth_-- == list_depth_)
      list_depth_ = 0;
    if (!listed_keys_.empty() && depth_ == list_depth_)
      listed_score_ = std::max(listed_score_, score(std::exchange(listed_keys_, {})));
    return {};
  }

  status key(std::string_view name) override {
    std::vector<std::string>& keys = depth_ == 1 ? own_keys_ : listed_keys_;
    if ((depth_ == 1 || (list_depth_ > 0 && depth_ == list_depth_ + 1)) && keys.size() < limits_.max_columns)
      keys.emplace_back(name);
    return {};
  }

  status scalar(std::string_view /*text*/, std::uint64_t /*line*/) override { return {}; }

  bool saw_many_values() const { return values_ > 1; }

  bool is_wrapper() const {
    if (saw_many_values() || !has_list_)
      return false;
    const unsigned own_score = score(own_keys_);
    return own_score == 0 || (has_listed_objects_ && (depth_ > 0 || listed_score_ > own_score));
  }

 private:
  unsigned score(const std::vector<std::string>& keys) const {
    return sink_.header_score(std::vector<std::string_view>(keys.begin(), keys.end()));
  }

  const config::feed_limits& limits_;
  record_sink& sink_;
  std::size_t values_ = 0;
  std::size_t depth_ = 0;
  /// Of the outermost open list, or zero.
  std::size_t list_depth_ = 0;
  bool has_list_ = false;
  bool has_listed_objects_ = false;
  std::vector<std::string> own_keys_;
  std::vector<std::string> listed_keys_;
  unsigned listed_score_ = 0;
};

/// Looks no further than one row may reach: an object that is longer can only be a wrapper.
result<bool> starts_with_wrapper(text_window& window, const config::feed_limits& limits, record_sink& sink) {
  if (!without_blanks(window.text()).starts_with('{'))
    return false;
  json_probe probe(limits, sink);
  json_parser parser(limits, probe);
  for (std::size_t seen = 0;;) {
    VITRINE_TRY(parser.push(window.text().substr(seen)));
    seen = window.text().size();
    if (probe.saw_many_values() || window.is_last() || seen > limits.max_row_bytes)
      return probe.is_wrapper();
    VITRINE_TRY(window.extend());
  }
}

/// Turns the events of one object into a record.
class json_item {
 public:
  json_item(const config::feed_limits& limits, record_sink& sink) : builder_(limits, sink) {}

  bool is_open() const { return !open_.empty(); }

  /// Anything but an object becomes a record with a fault.
  void start(json_container kind, std::uint64_t line) {
    builder_.start(line);
    groups_ = 0;
    is_object_ = kind == json_container::object;
    open_.push_back({.is_list = !is_object_});
  }

  void open(json_container kind) {
    level inner = place_of_value();
    inner.is_list = kind == json_container::array;
    inner.in_list |= open_.back().is_list;
    open_.push_back(inner);
  }

  status close() {
    open_.pop_back();
    return is_open() ? status() : builder_.finish(is_object_ ? "" : "The item is not a JSON object");
  }

  status key(std::string_view name) {
    key_ = VITRINE_TRY(builder_.child(open_.back().where, name));
    return {};
  }

  status scalar(std::string_view text) {
    const level place = place_of_value();
    return is_object_ ? builder_.add(place.where, place.group, text) : status();
  }

 private:
  struct level {
    item_builder::path where = item_builder::root;
    std::uint32_t group = 0;
    bool is_list = false;
    /// Within an element of a list, whose values all share one group.
    bool in_list = false;
  };

  level place_of_value() {
    const level& outer = open_.back();
    const bool starts_group = open_.size() == 1 || (outer.is_list && !outer.in_list);
    return {outer.is_list ? outer.where : key_, starts_group ? ++groups_ : outer.group, false, outer.in_list};
  }

  item_builder builder_;
  std::vector<level> open_;
  item_builder::path key_ = item_builder::root;
  std::uint32_t groups_ = 0;
  bool is_object_ = true;
};

/// Finds the items and hands their events on. A path is made of keys; lists add nothing to it.
class json_feed_handler final : public json_handler {
 public:
  json_feed_handler(const format_options& options, bool is_wrapper, record_sink& sink)
      : item_(options.limits, sink), is_wrapper_(is_wrapper) {
    if (const std::string_view setting = plain_item_path(options.item_path); !setting.empty())
      wanted_ = fmt::format("/{}", setting);
    else if (!is_wrapper)
      wanted_ = "";
  }

  status open(json_container kind, std::uint64_t line) override {
    if (item_.is_open()) {
      item_.open(kind);
      return {};
    }
    if (kind == json_container::object && in_list())
      VITRINE_TRY(note_listed_object());
    found_ |= path_ == wanted_;
    if (path_ == wanted_ && (kind == json_container::object || in_list()))
      item_.start(kind, line);
    else
      outer_.push_back({path_.size(), kind == json_container::array});
    return {};
  }

  status close(json_container /*kind*/) override {
    if (item_.is_open())
      return item_.close();
    path_.resize(outer_.back().path_bytes);
    outer_.pop_back();
    return {};
  }

  status key(std::string_view name) override {
    if (item_.is_open())
      return item_.key(name);
    path_.resize(outer_.back().path_bytes);
    path_.append("/").append(name.substr(0, max_item_path_bytes + 1));
    return {};
  }

  status scalar(std::string_view text, std::uint64_t line) override {
    if (item_.is_open())
      return item_.scalar(text);
    if (outer_.empty())
      return fail(errc::invalid, fmt::format("The JSON is malformed at line {}: it is not an object", line),
                  "Correct the file");
    if (path_ != wanted_ || !in_list())
      return {};
    item_.start(json_container::array, line);
    return item_.close();
  }

  status check_found() const {
    if (found_ || !wanted_)
      return {};
    return fail(errc::invalid, fmt::format("The JSON has no items at \"{}\"", shown(*wanted_)),
                first_list_.value_or("").empty()
                    ? "Correct the feed's `item_path`, or leave it out"
                    : fmt::format("Set the feed's `item_path`, probably to \"{}\"", shown(*first_list_)));
  }

 private:
  struct container {
    std::size_t path_bytes = 0;
    bool is_list = false;
  };

  static std::string shown(std::string_view path) { return excerpt(plain_item_path(path)); }

  bool in_list() const { return !outer_.empty() && outer_.back().is_list; }

  status note_listed_object() {
    if (!first_list_)
      first_list_ = path_;
    if (!wanted_)
      wanted_ = path_;
    if (is_wrapper_ && path_ != wanted_)
      return fail(errc::invalid,
                  fmt::format(R"(The JSON has more than one list of objects: "{}" and "{}")", shown(*wanted_),
                              shown(path_)),
                  "Set the feed's `item_path` to the one with the products");
    return {};
  }

  json_item item_;
  bool is_wrapper_;
  /// The items' path. A wrapper's is not known before its first item.
  std::optional<std::string> wanted_;
  std::optional<std::string> first_list_;
  std::string path_;
  std::vector<container> outer_;
  bool found_ = false;
};

}  // namespace

status read_json(text_window& window, const format_options& options, record_sink& sink) {
  bool is_wrapper = false;
  if (plain_item_path(options.item_path).empty())
    is_wrapper = VITRINE_TRY(starts_with_wrapper(window, options.limits, sink));
  json_feed_handler handler(options, is_wrapper, sink);
  json_parser parser(options.limits, handler);
  for (;;) {
    VITRINE_TRY(parser.push(window.text()));
    if (window.is_last())
      break;
    window.consume(window.text().size(), parser.line() - window.line());
    VITRINE_TRY(window.extend());
  }
  VITRINE_TRY(parser.finish());
  return handler.check_found();
}

}  // namespace vitrine::feeds
