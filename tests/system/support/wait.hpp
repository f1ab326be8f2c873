#pragma once

#include <chrono>
#include <stdexcept>
#include <string>
#include <thread>

namespace vitrine::test {

/// Asks `holds` until it says yes. The deadline only turns a hang into a failure that names `what`.
template <class Condition>
void wait_until(const std::string& what, Condition holds) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 120s;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline)
      throw std::runtime_error("Gave up waiting until " + what);
    std::this_thread::sleep_for(2ms);
  }
}

}  // namespace vitrine::test
