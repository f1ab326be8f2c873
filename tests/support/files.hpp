#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

namespace vitrine::test {

/// A new, empty folder that is removed with this object.
class temp_folder {
 public:
  temp_folder();
  ~temp_folder();
  temp_folder(const temp_folder&) = delete;
  temp_folder& operator=(const temp_folder&) = delete;

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

std::string read_file(const std::filesystem::path& path);

void write_file(const std::filesystem::path& path, std::string_view bytes);

/// A file of the checkout, such as "tests/data/feed-faults/01_bom.csv".
std::filesystem::path source_path(std::string_view relative);

/// A file of the public data sets, which are not part of the checkout: under $VITRINE_DATA_SETS, or else
/// ../shared/data. A test skips when it is absent.
std::optional<std::filesystem::path> data_set_path(std::string_view relative);

}  // namespace vitrine::test
