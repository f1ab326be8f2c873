#include "tests/support/simulation.hpp"

#include <stdexcept>

namespace vitrine::test {

bool simulation::step() {
  while (!alarms_.empty() && alarms_.begin()->first <= now_)
    tasks_.push_back(std::move(alarms_.extract(alarms_.begin()).mapped()));
  if (tasks_.empty())
    return false;
  if (++steps_ == interruption_.first)
    interruption_.second();
  if (seed_ != 0)
    std::swap(tasks_.front(), tasks_[random_() % tasks_.size()]);
  const auto work = std::move(tasks_.front());
  tasks_.pop_front();
  work();
  return true;
}

void simulation::settle() {
  while (step()) {
  }
  idle_waits_ = 0;
}

void simulation::advance(duration time) {
  const auto end = now_ + time;
  for (settle(); !alarms_.empty() && alarms_.begin()->first <= end; settle())
    now_ = std::max(now_, alarms_.begin()->first);
  now_ = std::max(now_, end);
}

void simulation::jump(duration time) {
  now_ += time;
  settle();
}

void simulation::wait(std::unique_lock<std::mutex>& lock, std::condition_variable& /*changed*/) {
  lock.unlock();
  if (!step()) {
    if (alarms_.empty() || ++idle_waits_ > 10'000)
      throw std::logic_error("The simulation is stuck: code waits for something that nothing will do");
    now_ = alarms_.begin()->first;
  }
  lock.lock();
}

}  // namespace vitrine::test
