#include "node/cli/progress_bar.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "node/cli/process.hpp"
#include "node/cli/terminal.hpp"

namespace vitrine::cli {
namespace {

constexpr std::string_view erase_line = "\r\x1b[K";
constexpr std::uint64_t bar_columns = 30;

}  // namespace

progress_bar::progress_bar()
    : on_terminal_(isatty(STDERR_FILENO) == 1 && environment_value("TERM") != "dumb") {}

progress_bar::~progress_bar() {
  if (on_terminal_ && !shown_.empty())
    print_aside(erase_line);
}

void progress_bar::show(std::string_view stage, std::optional<std::uint64_t> percent) {
  auto line = printable(stage);
  const auto done = std::min<std::uint64_t>(percent.value_or(0), 100);
  if (percent && on_terminal_)
    line = fmt::format("{:<10} [{:<{}}] {:>3}%", line, std::string(done * bar_columns / 100, '#'),
                       bar_columns, done);
  else if (percent)
    line += fmt::format(" {}%", done / 10 * 10);
  if (line == shown_)
    return;
  shown_ = std::move(line);
  print_aside(on_terminal_ ? std::string(erase_line) + shown_ : shown_ + '\n');
}

}  // namespace vitrine::cli
