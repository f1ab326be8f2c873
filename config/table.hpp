#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "config/settings.hpp"
#include "messages/error.hpp"

namespace vitrine::config {

struct number_setting {
  std::uint64_t* value;
  std::uint64_t min;
  std::uint64_t max;
};

struct text_setting {
  std::string* value;
  status (*check)(std::string_view);
};

/// One member of `settings`, under its name in a TOML file.
struct setting {
  std::string_view key;
  std::variant<number_setting, text_setting, std::filesystem::path*, std::vector<std::string>*> target;
};

/// Every setting, pointing into `values`. Files, the environment and flags all go through this table.
std::vector<setting> table_of(settings& values);

}  // namespace vitrine::config
