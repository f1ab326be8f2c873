#include "tests/support/files.hpp"

#include <cstdlib>
#include <fstream>
#include <sstream>
#include <stdexcept>

namespace vitrine::test {

temp_folder::temp_folder() {
  auto pattern = (std::filesystem::temp_directory_path() / "vitrine-test-XXXXXX").string();
  if (::mkdtemp(pattern.data()) == nullptr)
    throw std::runtime_error("cannot make " + pattern);
  path_ = pattern;
}

temp_folder::~temp_folder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string read_file(const std::filesystem::path& path) {
  const std::ifstream in(path, std::ios::binary);
  if (!in)
    throw std::runtime_error("cannot read " + path.string());
  std::ostringstream bytes;
  bytes << in.rdbuf();
  return std::move(bytes).str();
}

void write_file(const std::filesystem::path& path, std::string_view bytes) {
  std::ofstream out(path, std::ios::binary);
  if (!(out << bytes))
    throw std::runtime_error("cannot write " + path.string());
}

std::filesystem::path source_path(std::string_view relative) {
  return std::filesystem::path(VITRINE_SOURCE_DIR) / relative;
}

std::optional<std::filesystem::path> data_set_path(std::string_view relative) {
  const char* root = ::secure_getenv("VITRINE_DATA_SETS");
  auto path = (root != nullptr ? std::filesystem::path(root) : source_path("../shared/data")) / relative;
  return std::filesystem::exists(path) ? std::optional(path) : std::nullopt;
}

}  // namespace vitrine::test
