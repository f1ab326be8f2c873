#pragma once

#include <cstdint>
#include <memory>
#include <string_view>

#include "config/settings.hpp"
#include "messages/error.hpp"

namespace vitrine::feeds {

enum class json_container { object, array };

/// Receives JSON values in order. An error stops the parse and is returned as it is.
class json_handler {
 public:
  virtual ~json_handler() = default;

  virtual status open(json_container kind, std::uint64_t line) = 0;
  virtual status close(json_container kind) = 0;
  virtual status key(std::string_view name) = 0;

  /// A string, a number as it was written, "true" or "false". Null is empty.
  virtual status scalar(std::string_view text, std::uint64_t line) = 0;
};

/// Parses a series of JSON values, given in pieces of valid UTF-8.
class json_parser {
 public:
  json_parser(const config::feed_limits& limits, json_handler& handler);
  ~json_parser();

  status push(std::string_view text);

  /// Fails if a value is still open.
  status finish();

  /// The line that the next piece starts on.
  std::uint64_t line() const;

 private:
  struct state;
  std::unique_ptr<state> state_;
};

}  // namespace vitrine::feeds
