#include "cluster/replay/command_lines.hpp"

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "messages/json.hpp"

namespace vitrine::cluster {
namespace {

namespace json = boost::json;

void append_text_member(std::string_view name, std::string_view text, std::string& out) {
  out += fmt::format(",\"{}\":", name);
  append_json_string(text, out);
}

result<std::string> text_member(std::string_view name, const json::value& value) {
  if (!value.is_string())
    return fail(errc::invalid, fmt::format("\"{}\" must be text", name));
  return std::string(value.get_string());
}

result<std::uint32_t> shard_member(const json::value& value) {
  json::error_code wrong;
  const auto shard = value.to_number<std::uint32_t>(wrong);
  if (wrong)
    return fail(errc::invalid, "\"shard\" must be a shard's number");
  return shard;
}

result<instant> time_member(std::string_view name, const json::value& value) {
  const auto time = parse_rfc3339(VITRINE_TRY(text_member(name, value)));
  if (!time || *time <= instant{})
    return fail(errc::invalid,
                fmt::format("\"{}\" must be a time after 1970, such as 2030-03-02T22:30:00Z", name));
  return *time;
}

status read_member(std::string_view name, const json::value& value, command_line& line) {
  if (name == "kind") {
    line.command.set_kind(VITRINE_TRY(text_member(name, value)));
  } else if (name == "owner") {
    line.command.set_owner(VITRINE_TRY(text_member(name, value)));
  } else if (name == "key") {
    line.command.set_key(VITRINE_TRY(text_member(name, value)));
  } else if (name == "shard") {
    line.command.set_shard(VITRINE_TRY(shard_member(value)));
  } else if (name == "due") {
    line.command.set_due(to_micros(VITRINE_TRY(time_member(name, value))));
  } else if (name == "set_aside") {
    line.command.set_set_aside(VITRINE_TRY(text_member(name, value)));
  } else if (name == "time") {
    line.time = VITRINE_TRY(time_member(name, value));
  } else if (name == "request_id") {
    line.request_id = VITRINE_TRY(text_member(name, value));
  } else if (name == "position") {
    if (!value.is_int64() || value.get_int64() < 1)
      return fail(errc::invalid, "\"position\" must be a whole number from 1");
    line.position = static_cast<std::uint64_t>(value.get_int64());
  } else if (name == "mail") {
    if (!value.is_bool())
      return fail(errc::invalid, "\"mail\" must be true or false");
    line.mail = value.get_bool();
  } else if (name != "command") {
    return fail(errc::invalid, fmt::format("There is no field \"{}\"", name),
                "A line has kind, owner, key and command, and may have time, shard and request_id");
  }
  return {};
}

result<const kind_definition*> named_kind(const kind_registry& kinds, const std::string& name) {
  if (const auto* kind = kinds.find(name))
    return kind;
  std::string known;
  for (const auto& kind : kinds.all())
    known += (known.empty() ? "" : ", ") + kind.name;
  return fail(errc::invalid, fmt::format("There is no kind \"{}\"", name),
              "Give \"kind\" as one of: " + known);
}

status parse_command_line(std::string_view text, const kind_registry& kinds, command_line& line) {
  json::error_code malformed;
  const auto parsed = json::parse(text, malformed, {}, {.max_depth = 128});
  if (malformed || !parsed.is_object())
    return fail(errc::invalid, "This is not a JSON object",
                "Give an exported log, or JSON Lines with each command on one line");
  for (const auto& member : parsed.get_object())
    VITRINE_TRY(read_member(member.key(), member.value(), line));

  const auto* kind = VITRINE_TRY(named_kind(kinds, line.command.kind()));
  if (!parsed.get_object().contains("owner") || line.command.owner().find('\0') != std::string::npos)
    return fail(errc::invalid, "\"owner\" must name whom the entity belongs to");
  if (line.command.has_shard() && (line.command.shard() == control_shard) != kind->control)
    return fail(errc::invalid, fmt::format("A {} cannot live on shard {}", kind->name, line.command.shard()));
  if (kind->control)
    line.command.set_shard(control_shard);

  const auto* body = parsed.get_object().if_contains("command");
  if (body == nullptr || !body->is_object())
    return fail(errc::invalid, "\"command\" must be an object");
  const std::unique_ptr<google::protobuf::Message> typed(kind->command_type->New());
  VITRINE_TRY(from_json(json::serialize(*body), *typed));
  line.command.set_body(to_bytes(*typed));
  return {};
}

}  // namespace

std::string print_command_line(const kind_registry& kinds, std::uint64_t position, const pb::Entry& entry,
                               const pb::Request& request, const pb::Command& command) {
  auto out = fmt::format("{{\"position\":{}", position);
  append_text_member("time", to_rfc3339(from_micros(entry.time())), out);
  append_text_member("request_id", request.id(), out);
  append_text_member("kind", command.kind(), out);
  append_text_member("owner", command.owner(), out);
  append_text_member("key", command.key(), out);
  if (command.has_shard())
    out += fmt::format(",\"shard\":{}", command.shard());
  if (request.has_from_shard())
    out += ",\"mail\":true";
  if (command.due() != 0)
    append_text_member("due", to_rfc3339(from_micros(command.due())), out);
  if (!command.set_aside().empty())
    append_text_member("set_aside", command.set_aside(), out);

  const auto* kind = kinds.find(command.kind());
  const std::unique_ptr<google::protobuf::Message> body(kind != nullptr ? kind->command_type->New()
                                                                        : nullptr);
  return out + ",\"command\":" + (body && from_bytes(command.body(), *body) ? to_json(*body) : "null") + '}';
}

status read_command_lines(const file& source, const kind_registry& kinds,
                          const std::function<status(command_line&)>& take) {
  std::uint64_t number = 1;
  std::string text;
  const auto end_line = [&]() -> status {
    if (text.find_first_not_of(" \t\r") != std::string::npos) {
      command_line line{.line = number, .position = number};
      VITRINE_TRY(parse_command_line(text, kinds, line));
      VITRINE_TRY(take(line));
    }
    text.clear();
    ++number;
    return {};
  };
  const auto read_all = [&]() -> status {
    std::string chunk(1 << 16, '\0');
    for (std::uint64_t offset = 0; offset < source.size(); offset += chunk.size()) {
      std::string_view rest(chunk.data(), VITRINE_TRY(source.read(offset, chunk)));
      for (auto end = rest.find('\n'); end != std::string_view::npos; end = rest.find('\n')) {
        text += rest.substr(0, end);
        rest.remove_prefix(end + 1);
        VITRINE_TRY(end_line());
      }
      if (text.append(rest).size() > max_command_line_bytes)
        return fail(errc::too_large, "A line may have at most 64 MiB");
    }
    return end_line();
  };
  auto outcome = read_all();
  if (!outcome)
    outcome.error().cause.insert(0, fmt::format("Line {}: ", number));
  return outcome;
}

}  // namespace vitrine::cluster
