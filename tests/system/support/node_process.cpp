#include "tests/system/support/node_process.hpp"

#include <iostream>

#include <gtest/gtest.h>

#include "tests/system/support/wait.hpp"

namespace vitrine::test {

node_process::node_process(words flags) {
  start(std::move(flags));
}

node_process::~node_process() {
  if (testing::Test::HasFailure())
    std::cerr << "The log of the node at " << url << ":\n" << log();
}

void node_process::start(words flags) {
  earlier_log_ = log();
  flags.insert(flags.begin(), {"serve", "--data", data()});
  // Flags override these, and the reserve would tie the tests to the size of the disk.
  process_.emplace(std::move(flags), words{"VITRINE_HTTP_LISTEN=127.0.0.1:0", "VITRINE_LOG_LEVEL=debug",
                                           "VITRINE_STORAGE_MIN_FREE_BYTES=0"});
  wait_until("the node serves",
             [this] { return process_->output().ends_with('\n') || process_->has_ended(); });
  const auto line = process_->output();
  const auto start = line.find("http");
  if (start == std::string::npos)
    throw std::runtime_error("The node did not start: " + process_->errors());
  url = line.substr(start, line.find(' ', start) - start);
  key = read_file(data() + "/admin.key");
  key.erase(key.find_last_not_of('\n') + 1);
}

int node_process::stop(int signal) {
  process_->send_signal(signal);
  return process_->exit_code();
}

std::string node_process::log() const {
  return process_ ? earlier_log_ + process_->output() + process_->errors() : earlier_log_;
}

}  // namespace vitrine::test
