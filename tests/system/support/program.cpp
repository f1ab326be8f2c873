#include "tests/system/support/program.hpp"

#include <csignal>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/system/support/wait.hpp"

namespace vitrine::test {
namespace {

std::vector<char*> pointers_to(words& all) {
  std::vector<char*> pointers;
  pointers.reserve(all.size() + 1);
  for (auto& each : all)
    pointers.push_back(each.data());
  pointers.push_back(nullptr);
  return pointers;
}

void redirect(int stream, const std::string& path, int flags) {
  dup2(open(path.c_str(), flags | O_CLOEXEC | O_NOCTTY), stream);
}

}  // namespace

program::program(words arguments, words environment, const std::string& error_device) {
  arguments.insert(arguments.begin(), VITRINE_PROGRAM);
  const auto argv = pointers_to(arguments);
  const auto envp = pointers_to(environment);
  const std::string no_input = "/dev/null";
  const std::string output_path = streams_ / "output";
  const std::string error_path = error_device.empty() ? (streams_ / "errors").string() : error_device;
  write_file(output_path, "");
  write_file(streams_ / "errors", "");

  pid_ = fork();
  if (pid_ < 0)
    throw std::runtime_error("Cannot start a process");
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // A test that runs in the background inherits this signal ignored.
    std::signal(SIGINT, SIG_DFL);
    redirect(STDIN_FILENO, no_input, O_RDONLY);
    redirect(STDOUT_FILENO, output_path, O_WRONLY);
    redirect(STDERR_FILENO, error_path, O_WRONLY);
    execve(argv[0], argv.data(), envp.data());
    _exit(127);
  }
}

program::~program() {
  if (exit_code_)
    return;
  send_signal(SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void program::send_signal(int number) const {
  if (!exit_code_)
    kill(pid_, number);
}

std::uint64_t program::peak_memory_bytes() const {
  const auto facts = read_file("/proc/" + std::to_string(pid_) + "/status");
  constexpr std::string_view label = "VmHWM:";
  return 1024 * std::stoull(facts.substr(facts.find(label) + label.size()));
}

bool program::has_ended() {
  if (int how = 0; !exit_code_ && waitpid(pid_, &how, WNOHANG) == pid_)
    exit_code_ = WIFEXITED(how) ? WEXITSTATUS(how) : 128 + WTERMSIG(how);
  return exit_code_.has_value();
}

int program::exit_code() {
  wait_until("the program ends", [this] { return has_ended(); });
  return *exit_code_;
}

program_result run_program(words arguments, words environment) {
  program child(std::move(arguments), std::move(environment));
  return {child.exit_code(), child.output(), child.errors()};
}

std::string output_of(words arguments, words environment) {
  auto ended = run_program(std::move(arguments), std::move(environment));
  if (ended.exit_code != 0)
    throw std::runtime_error(
        fmt::format("The program ended with {}:\n{}{}", ended.exit_code, ended.output, ended.errors));
  return std::move(ended.output);
}

}  // namespace vitrine::test
