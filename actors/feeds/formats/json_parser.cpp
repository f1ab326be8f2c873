#include "actors/feeds/formats/json_parser.hpp"

#include <boost/json/basic_parser_impl.hpp>
#include <fmt/format.h>

#include "actors/feeds/formats/limits.hpp"
#include "actors/feeds/formats/text.hpp"

namespace vitrine::feeds {
namespace {

/// Boost.JSON's handler: joins the parts of each token and passes it on.
struct json_events {
  using code = boost::json::error_code;
  using part = boost::json::string_view;

  static constexpr std::size_t max_object_size = SIZE_MAX;
  static constexpr std::size_t max_array_size = SIZE_MAX;
  static constexpr std::size_t max_key_size = SIZE_MAX;
  static constexpr std::size_t max_string_size = SIZE_MAX;

  json_events(const config::feed_limits& stated, json_handler& receiver)
      : limits(stated), handler(receiver) {}

  bool on_document_begin(code& /*why*/) { return true; }
  bool on_document_end(code& /*why*/) { return true; }
  bool on_comment_part(part /*text*/, code& /*why*/) { return true; }
  bool on_comment(part /*text*/, code& /*why*/) { return true; }
  bool on_object_begin(code& why) { return pass(handler.open(json_container::object, line), why); }
  bool on_array_begin(code& why) { return pass(handler.open(json_container::array, line), why); }
  bool on_object_end(std::size_t /*n*/, code& why) {
    return pass(handler.close(json_container::object), why);
  }
  bool on_array_end(std::size_t /*n*/, code& why) { return pass(handler.close(json_container::array), why); }
  bool on_key_part(part text, std::size_t /*n*/, code& why) { return hold(text, why); }
  bool on_string_part(part text, std::size_t /*n*/, code& why) { return hold(text, why); }
  bool on_number_part(part text, code& why) { return hold(text, why); }
  bool on_key(part text, std::size_t /*n*/, code& why) { return pass(handler.key(whole(text)), why); }
  bool on_string(part text, std::size_t /*n*/, code& why) { return scalar(text, why); }
  bool on_int64(std::int64_t /*value*/, part text, code& why) { return scalar(text, why); }
  bool on_uint64(std::uint64_t /*value*/, part text, code& why) { return scalar(text, why); }
  bool on_double(double /*value*/, part text, code& why) { return scalar(text, why); }
  bool on_bool(bool value, code& why) { return scalar(value ? "true" : "false", why); }
  bool on_null(code& why) { return scalar({}, why); }

  bool scalar(part text, code& why) { return pass(handler.scalar(whole(text), line), why); }

  bool hold(part text, code& why) {
    parts.append(text);
    return parts.size() <= limits.max_row_bytes || pass(row_too_large(line, limits), why);
  }

  std::string_view whole(part last) { return parts.empty() ? std::string_view(last) : parts.append(last); }

  bool pass(status done, code& why) {
    parts.clear();
    if (done) [[likely]]
      return true;
    outcome = std::move(done);
    why = boost::json::error::exception;
    return false;
  }

  const config::feed_limits& limits;
  json_handler& handler;
  std::uint64_t line = 1;
  std::string parts;
  status outcome;
};

}  // namespace

struct json_parser::state {
  state(const boost::json::parse_options& options, const config::feed_limits& limits, json_handler& handler)
      : parser(options, limits, handler) {}

  /// `text` ends at or before the next line break.
  status push_line(std::string_view text) {
    while (in_value || !without_blanks(text).empty()) {
      boost::json::error_code why;
      text.remove_prefix(parser.write_some(true, text.data(), text.size(), why));
      if (why) [[unlikely]]
        return failure(why);
      in_value = !parser.done();
      if (in_value)
        break;
      parser.reset();
    }
    return {};
  }

  status failure(const boost::json::error_code& why) {
    const json_events& events = parser.handler();
    VITRINE_TRY(events.outcome);
    if (why == boost::json::error::too_deep)
      return nested_too_deep(events.line, events.limits);
    return fail(errc::invalid,
                fmt::format("The JSON is malformed at line {}: {}", events.line, why.message()),
                "Correct the file");
  }

  boost::json::basic_parser<json_events> parser;
  bool in_value = false;
  std::uint64_t last_line_with_text = 1;
};

json_parser::json_parser(const config::feed_limits& limits, json_handler& handler) {
  boost::json::parse_options options;
  options.max_depth = limits.max_nesting;
  // The text has been validated once already.
  options.allow_invalid_utf8 = true;
  state_ = std::make_unique<state>(options, limits, handler);
}

json_parser::~json_parser() = default;

status json_parser::push(std::string_view text) {
  // The parser does not count lines, so it is given one at a time.
  while (!text.empty()) {
    const std::string_view piece = text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1);
    VITRINE_TRY(state_->push_line(piece));
    if (!without_blanks(piece).empty())
      state_->last_line_with_text = line();
    state_->parser.handler().line += piece.ends_with('\n') ? 1 : 0;
    text.remove_prefix(piece.size());
  }
  return {};
}

status json_parser::finish() {
  if (state_->in_value)
    return fail(errc::invalid, fmt::format("The JSON is cut short at line {}", state_->last_line_with_text),
                "Send the whole file");
  return {};
}

std::uint64_t json_parser::line() const {
  return state_->parser.handler().line;
}

}  // namespace vitrine::feeds
