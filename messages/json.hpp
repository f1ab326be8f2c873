#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <google/protobuf/message.h>

#include "messages/error.hpp"

// Messages as the API shows them. Unlike protobuf's own mapping, this one honours options.proto, writes
// 64-bit counts as numbers and a FieldMask as a list of paths, and its errors name the field and the cure.

namespace vitrine {

/// Appends `message` to `out` as one line of JSON.
void append_json(const google::protobuf::Message& message, std::string& out);

std::string to_json(const google::protobuf::Message& message);

/// Merges a JSON object into `message`. Unknown fields are refused by name, and `null` means absent.
status from_json(std::string_view json, google::protobuf::Message& message);

/// Applies `json` to `message` as a JSON merge patch (RFC 7386): objects merge, `null` clears, and anything
/// else replaces.
status patch_from_json(std::string_view json, google::protobuf::Message& message);

}  // namespace vitrine
