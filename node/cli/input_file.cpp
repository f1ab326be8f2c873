#include "node/cli/input_file.hpp"

#include <cerrno>
#include <system_error>

#include <fmt/format.h>
#include <sys/stat.h>

#include "config/settings.hpp"

namespace vitrine::cli {
namespace {

error unreadable(const std::string& path) {
  const std::error_code why(errno, std::generic_category());
  return {errc::io, fmt::format("Cannot read {}: {}", path, why.message())};
}

}  // namespace

result<input_file> input_file::open(const std::string& path) {
  auto* stream = std::fopen(path.c_str(), "rbe");
  if (stream == nullptr)
    return fail(unreadable(path));
  input_file opened(path, stream);
  if (std::ungetc(std::fgetc(stream), stream) == EOF)
    return fail(std::ferror(stream) != 0 ? unreadable(path) : error{errc::invalid, path + " is empty"});
  if (struct stat facts{}; fstat(fileno(stream), &facts) == 0 && S_ISREG(facts.st_mode))
    opened.size_ = facts.st_size;
  return opened;
}

result<std::size_t> input_file::read(std::span<char> buffer) {
  const auto count = std::fread(buffer.data(), 1, buffer.size(), stream_.get());
  if (std::ferror(stream_.get()) != 0)
    return fail(unreadable(path_));
  bytes_read_ += count;
  // A reader that knows the size stops there, so that is the last chance to notice more.
  const bool grew =
      size_ && (bytes_read_ > *size_ || (bytes_read_ == *size_ && std::fgetc(stream_.get()) != EOF));
  if (grew || (size_ && count < buffer.size() && bytes_read_ < *size_))
    return fail(errc::conflict, path_ + " changed while it was being read", "Try again once it is complete");
  return count;
}

result<std::string> read_small_file(const std::string& path) {
  std::string text(config::mib + 1, '\0');
  text.resize(VITRINE_TRY(VITRINE_TRY(input_file::open(path)).read(text)));
  if (text.size() > config::mib)
    return fail(errc::too_large, path + " is over 1 MiB", "Check that it is the file you meant");
  return text;
}

}  // namespace vitrine::cli
