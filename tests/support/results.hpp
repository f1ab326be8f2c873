#pragma once

#include <ostream>
#include <stdexcept>
#include <string>

#include <gmock/gmock.h>

#include "messages/error.hpp"
#include "messages/json.hpp"

namespace vitrine::test {

/// The value of `outcome`. An error fails the test with its text.
template <class T>
T must(result<T> outcome) {
  if (!outcome)
    throw std::runtime_error(outcome.error().detail());
  return detail::unwrap(std::move(outcome));
}

/// The text of the error in `outcome`, for matching.
template <class T>
std::string failure(const result<T>& outcome) {
  return outcome ? "(it did not fail)" : outcome.error().detail();
}

/// A message written as JSON.
template <class Message>
Message parsed(std::string_view json) {
  Message message;
  must(from_json(json, message));
  return message;
}

}  // namespace vitrine::test
