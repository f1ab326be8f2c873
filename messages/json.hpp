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

/// Appends `text` to `out` as a JSON string. Bytes that are not UTF-8 become U+FFFD.
void append_json_string(std::string_view text, std::string& out);

/// Merges a JSON object into `message`: lists are replaced, `null` means absent, and unknown fields are
/// refused by name. After a failure `message` holds part of the input.
status from_json(std::string_view json, google::protobuf::Message& message);

/// Applies `json` to `message` as a JSON merge patch (RFC 7386): objects merge, `null` clears, and anything
/// else replaces.
status patch_from_json(std::string_view json, google::protobuf::Message& message);

/// The fields of `type` that a JSON object mentions, with `null` or not. A map or `pairs` field that is given
/// as an object yields one path for each key, such as "attributes.glaze".
result<std::vector<std::string>> json_paths(std::string_view json, const google::protobuf::Descriptor& type);

}  // namespace vitrine
