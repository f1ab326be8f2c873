#pragma once

#include <string>
#include <string_view>

#include <google/protobuf/message_lite.h>

#include "messages/error.hpp"

namespace vitrine {

namespace pb {
class Error;
}

/// Serialises with map keys in order, so that equal messages have equal bytes.
std::string to_bytes(const google::protobuf::MessageLite& message);

/// Replaces `message`. Bytes that do not parse are `errc::corrupt`.
status from_bytes(std::string_view bytes, google::protobuf::MessageLite& message);

template <class Message>
result<Message> from_bytes(std::string_view bytes) {
  Message message;
  VITRINE_TRY(from_bytes(bytes, message));
  return message;
}

void to_message(const error& why, pb::Error& message);

error from_message(const pb::Error& message);

}  // namespace vitrine
