#include "config/load.hpp"

#include <algorithm>
#include <charconv>
#include <map>
#include <set>

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <toml++/toml.h>
#include <unistd.h>

#include "config/table.hpp"

namespace vitrine::config {
namespace {

using string_list = std::vector<std::string>;

/// Empty for a key at the top of the file.
std::string_view section_of(std::string_view key) {
  const auto dot = key.find('.');
  return key.substr(0, dot == std::string_view::npos ? 0 : dot + 1);
}

std::string variable_for(std::string_view key) {
  return "VITRINE_" + absl::AsciiStrToUpper(absl::StrReplaceAll(std::string(key), {{".", "_"}}));
}

status set_number(const number_setting& target, std::string_view key, std::string_view text) {
  static const std::map<std::string_view, std::uint64_t> byte_units{
      {"KiB", kib}, {"MiB", mib}, {"GiB", gib}, {"TiB", 1024 * gib}};
  const bool counts_bytes = key.find("_bytes") != std::string_view::npos;
  std::uint64_t number = 0;
  const auto [end, failure] = std::from_chars(text.begin(), text.end(), number);
  std::string_view unit(end, text.end());
  if (unit.starts_with(' '))
    unit.remove_prefix(1);
  const auto scale = counts_bytes && byte_units.contains(unit) ? byte_units.at(unit) : 1;
  if (failure != std::errc{} || (scale == 1 && !unit.empty()) || number > target.max / scale ||
      number * scale < target.min)
    return fail(errc::invalid,
                fmt::format("\"{}\" is not a whole number from {} to {}", text, target.min, target.max),
                counts_bytes ? "A size may end in KiB, MiB, GiB or TiB" : "");
  *target.value = number * scale;
  return {};
}

/// Applies one source to the settings.
class layer {
 public:
  /// Relative paths start from `folder`.
  explicit layer(const std::vector<setting>& table, std::filesystem::path folder = {})
      : table_(table), folder_(std::move(folder)) {}

  /// `origin` says where the key was given, such as "a flag".
  result<const setting*> find(std::string_view key, std::string_view origin) const {
    if (const auto found = std::ranges::find(table_, key, &setting::key); found != table_.end())
      return &*found;
    std::vector<std::string_view> neighbours;
    for (const auto& known : table_)
      if (section_of(known.key) == section_of(key))
        neighbours.push_back(known.key);
    return fail(errc::invalid, fmt::format("The setting {} in {} is unknown", key, origin),
                neighbours.empty() ? "docs/configuration.md lists the settings"
                                   : fmt::format("Its section has {}", fmt::join(neighbours, ", ")));
  }

  status set(std::string_view key, const std::string& text, std::string_view origin) {
    auto outcome = assign(*VITRINE_TRY(find(key, origin)), text);
    if (!outcome)
      outcome.error().cause =
          fmt::format("The setting {} in {} is wrong: {}", key, origin, outcome.error().cause);
    return outcome;
  }

 private:
  status assign(const setting& entry, const std::string& text) {
    if (const auto* number = std::get_if<number_setting>(&entry.target))
      return set_number(*number, entry.key, text);
    if (const auto* checked = std::get_if<text_setting>(&entry.target)) {
      VITRINE_TRY(checked->check(text));
      *checked->value = text;
    } else if (const auto* path = std::get_if<std::filesystem::path*>(&entry.target)) {
      **path = text.empty() ? std::filesystem::path() : folder_ / text;
    } else {
      auto& list = *std::get<string_list*>(entry.target);
      if (started_lists_.insert(entry.key).second)
        list.clear();
      for (const auto item : absl::StrSplit(text, ',', absl::SkipWhitespace()))
        list.emplace_back(absl::StripAsciiWhitespace(item));
    }
    return {};
  }

  const std::vector<setting>& table_;
  std::filesystem::path folder_;
  /// A source replaces a list that an earlier one gave, and adds to its own.
  std::set<std::string_view> started_lists_;
};

status apply_toml_value(layer& target, const std::string& key, const toml::node& value,
                        const std::string& origin) {
  const auto& kind = VITRINE_TRY(target.find(key, origin))->target;
  const bool is_list = std::holds_alternative<string_list*>(kind);
  const bool is_number = std::holds_alternative<number_setting>(kind);
  if (const auto* text = value.as_string())
    return target.set(key, text->get(), origin);
  if (is_number && value.is_integer())
    return target.set(key, fmt::to_string(value.as_integer()->get()), origin);
  if (is_list && value.is_array()) {
    for (const auto& item : *value.as_array())
      VITRINE_TRY(apply_toml_value(target, key, item, origin));
    return {};
  }
  const auto* other = is_list ? "a list of strings" : "a string";
  return fail(errc::invalid, fmt::format("The setting {} in {} must be {}", key, origin,
                                         is_number ? "a whole number" : other));
}

status apply_toml(layer& target, const toml::table& section, const std::string& prefix,
                  const std::string& file) {
  for (const auto& [name, value] : section) {
    const auto key = prefix + std::string(name.str());
    if (const auto* inner = value.as_table())
      VITRINE_TRY(apply_toml(target, *inner, key + ".", file));
    else
      VITRINE_TRY(
          apply_toml_value(target, key, value, fmt::format("{}, line {},", file, value.source().begin.line)));
  }
  return {};
}

status apply_file(const std::vector<setting>& table, const std::filesystem::path& file) {
  if (std::error_code ignored;
      !std::filesystem::exists(file, ignored) || std::filesystem::is_directory(file, ignored))
    return fail(errc::not_found, fmt::format("There is no settings file {}", file.string()),
                "Check the path");
  try {
    layer target(table, file.parent_path());
    return apply_toml(target, toml::parse_file(file.string()), "", file.string());
  } catch (const toml::parse_error& malformed) {
    return fail(errc::invalid, fmt::format("{}, line {}, cannot be read as TOML: {}", file.string(),
                                           malformed.source().begin.line, malformed.description()));
  }
}

/// A variable is refused only within a section: scripts and Kubernetes set other names that start with
/// VITRINE_.
status apply_variable(const std::vector<setting>& table, const std::string& name, const std::string& text) {
  for (const auto& known : table) {
    if (name == variable_for(known.key))
      return layer(table).set(known.key, text, name);
  }
  for (const auto& known : table) {
    const auto section = std::string(section_of(known.key));
    if (const auto prefix = variable_for(section); !section.empty() && name.starts_with(prefix))
      return layer(table).set(section + absl::AsciiStrToLower(name.substr(prefix.size())), text, name);
  }
  return {};
}

status check_together(const settings& values) {
  if (values.http.tls_certificate.empty() != values.http.tls_key.empty())
    return fail(errc::invalid, "Only one of http.tls_certificate and http.tls_key is set",
                "Set both to serve TLS, or neither");
  if (values.http.max_body_bytes > values.http.max_buffered_bytes)
    return fail(errc::invalid, "http.max_body_bytes is above http.max_buffered_bytes", "Raise the second");
  if (values.storage.log_segment_bytes > values.storage.log_max_bytes)
    return fail(errc::invalid, "storage.log_segment_bytes is above storage.log_max_bytes", "Lower the first");
  return {};
}

}  // namespace

result<settings> load(const sources& from) {
  settings values;
  const auto table = table_of(values);
  if (!from.file.empty())
    VITRINE_TRY(apply_file(table, from.file));
  for (const auto& [name, text] : from.environment)
    VITRINE_TRY(apply_variable(table, name, text));
  layer flags(table);
  for (const auto& [key, text] : from.flags)
    VITRINE_TRY(flags.set(key, text, "a flag"));
  VITRINE_TRY(check_together(values));
  return values;
}

assignments process_environment() {
  assignments variables;
  for (char** entry = ::environ; *entry != nullptr; ++entry) {
    const std::string_view text(*entry);
    if (const auto equals = text.find('='); equals != std::string_view::npos)
      variables.emplace_back(text.substr(0, equals), text.substr(equals + 1));
  }
  return variables;
}

}  // namespace vitrine::config
