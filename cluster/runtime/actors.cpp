#include "cluster/runtime/actors.hpp"

#include <caf/actor_cast.hpp>
#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/allowed_unsafe_message_type.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/scheduler/abstract_coordinator.hpp>
#include <spdlog/spdlog.h>

#include "cluster/platform/channel.hpp"
#include "cluster/platform/gate.hpp"

namespace vitrine::cluster {

/// The one message of an entity actor. The sender outlives the call.
struct entity_call {
  std::string_view stored;
  cluster::turn* turn;
  entity_outcome* outcome;
};

/// The one message of a mailbox actor.
struct mailbox_task {
  task work;
};

}  // namespace vitrine::cluster

CAF_ALLOW_UNSAFE_MESSAGE_TYPE(vitrine::cluster::entity_call)
CAF_ALLOW_UNSAFE_MESSAGE_TYPE(vitrine::cluster::mailbox_task)

namespace vitrine::cluster {
namespace {

/// Messages that an actor handles before it lets others run.
constexpr std::size_t max_throughput = 64;

/// Runs an actor once, and gives up the scheduler's reference unless it has more to do.
bool resume_once(caf::resumable* job, caf::execution_unit& unit) {
  if (job->resume(&unit, max_throughput) == caf::resumable::resume_later)
    return true;
  intrusive_ptr_release(job);
  return false;
}

/// Runs an actor on the thread that wakes it.
class this_thread final : public caf::execution_unit {
 public:
  using execution_unit::execution_unit;

  void exec_later(caf::resumable* job) override {
    while (resume_once(job, *this)) {
    }
  }
};

/// Vitrine's deadlines come from the injected clock. CAF's own clock would cost every actor's exit a lock and
/// a thread wake-up, and would let real time into simulations.
class no_timeouts final : public caf::actor_clock {
 public:
  void set_ordinary_timeout(time_point, caf::abstract_actor*, caf::atom_value, uint64_t) override {
    refuse();
  }
  void set_multi_timeout(time_point, caf::abstract_actor*, caf::atom_value, uint64_t) override { refuse(); }
  void set_request_timeout(time_point, caf::abstract_actor*, caf::message_id) override { refuse(); }
  void schedule_message(time_point, caf::strong_actor_ptr, caf::mailbox_element_ptr) override { refuse(); }
  void schedule_message(time_point, caf::group, caf::strong_actor_ptr, caf::message) override { refuse(); }
  void cancel_ordinary_timeout(caf::abstract_actor*, caf::atom_value) override {}
  void cancel_request_timeout(caf::abstract_actor*, caf::message_id) override {}
  void cancel_timeouts(caf::abstract_actor*) override {}
  void cancel_all() override {}

 private:
  static void refuse() { throw std::logic_error("CAF timeouts are not available: use cluster::clock"); }
};

/// Work sharing on an executor, once it has one. Until then, and after `detach`, actors run where they are
/// woken, which lets CAF start and stop its own.
class injected_scheduler final : public caf::scheduler::abstract_coordinator, private caf::execution_unit {
 public:
  explicit injected_scheduler(caf::actor_system& system)
      : abstract_coordinator(system), execution_unit(&system) {}

  void attach(executor& threads, waiter& waiter) {
    gate_.emplace(waiter);
    threads_ = &threads;
  }

  void detach() {
    gate_->close();
    threads_ = nullptr;
  }

  void enqueue(caf::resumable* job) override {
    if (threads_ == nullptr) {
      this_thread(&abstract_coordinator::system()).exec_later(job);
      return;
    }
    threads_->post(gate_->guard([this, job] {
      if (resume_once(job, *this))
        enqueue(job);
    }));
  }

  caf::actor_clock& clock() noexcept override { return clock_; }

  // The base starts and stops an actor that prints to standard output, which Vitrine never does.
  void start() override {}
  void stop() override {}

 private:
  void exec_later(caf::resumable* job) override { enqueue(job); }

  executor* threads_ = nullptr;
  std::optional<gate> gate_;
  no_timeouts clock_;
};

class entity_shell final : public caf::event_based_actor {
 public:
  entity_shell(caf::actor_config& config, std::unique_ptr<entity> state)
      : event_based_actor(config), state_(std::move(state)) {}

  caf::behavior make_behavior() override {
    return {[this](const entity_call& call) {
      const auto survived = guarded([&] {
        call.outcome->applied = state_->apply(call.stored, *call.turn);
        return status{};
      });
      if (!survived) {
        call.outcome->crash = survived.error().cause;
        quit(caf::sec::runtime_error);
      }
    }};
  }

 private:
  std::unique_ptr<entity> state_;
};

class mailbox_shell final : public caf::event_based_actor {
 public:
  explicit mailbox_shell(caf::actor_config& config) : event_based_actor(config) {
    // A shard that throws has lost track of what it committed. The log knows, so a restart is the cure.
    set_exception_handler([](caf::scheduled_actor*, std::exception_ptr& thrown) -> caf::error {
      const auto why = guarded([&]() -> status { std::rethrow_exception(thrown); });
      spdlog::critical("A shard failed, so the node stops: {}", why.error().cause);
      std::abort();
    });
  }

  caf::behavior make_behavior() override {
    return {[](const mailbox_task& next) { next.work(); }};
  }
};

template <class Message>
void deliver_message(caf::actor_control_block& to, Message message, caf::execution_unit* on) {
  to.enqueue(caf::make_mailbox_element(nullptr, caf::make_message_id(), {}, std::move(message)), on);
}

class actor_mailbox final : public executor {
 public:
  explicit actor_mailbox(caf::actor actor)
      : actor_(caf::actor_cast<caf::strong_actor_ptr>(std::move(actor))) {}

  void post(task work) override { deliver_message(*actor_, mailbox_task{std::move(work)}, nullptr); }

 private:
  caf::strong_actor_ptr actor_;
};

/// Hidden actors stay out of CAF's registry, and lazy ones are not scheduled before their first message.
constexpr auto spawn_quietly = caf::hidden + caf::lazy_init;

/// Spawning leaves the thread holding the system's logger, and a system cannot end while any thread does.
/// Ours outlive it.
void release_logger() {
  caf::logger::set_current_actor_system(nullptr);
}

}  // namespace

void entity_actor::release::operator()(caf::actor_control_block* actor) const {
  intrusive_ptr_release(actor);
}

entity_outcome entity_actor::call(std::string_view stored, turn& turn) {
  entity_outcome outcome;
  this_thread unit(actor_->home_system);
  deliver_message(*actor_, entity_call{stored, &turn, &outcome}, &unit);
  if (outcome.crash)
    actor_.reset();
  return outcome;
}

struct actor_runtime::system {
  struct configuration : caf::actor_system_config {
    configuration() {
      module_factories.emplace_back([](caf::actor_system& of) { return new injected_scheduler(of); });
      set("logger.verbosity", caf::atom("quiet"));
    }
  };

  injected_scheduler& scheduler() { return static_cast<injected_scheduler&>(actors.scheduler()); }

  configuration config;
  caf::actor_system actors{config};
};

actor_runtime::actor_runtime(executor& threads, waiter& waiter) : system_(std::make_unique<system>()) {
  system_->scheduler().attach(threads, waiter);
  release_logger();
}

actor_runtime::~actor_runtime() {
  system_->scheduler().detach();
}

std::unique_ptr<executor> actor_runtime::spawn_mailbox() {
  auto actor = system_->actors.spawn<mailbox_shell, spawn_quietly>();
  release_logger();
  return std::make_unique<actor_mailbox>(std::move(actor));
}

entity_actor actor_runtime::spawn(std::unique_ptr<entity> state) {
  auto actor = system_->actors.spawn<entity_shell, spawn_quietly>(std::move(state));
  release_logger();
  entity_actor handle;
  handle.actor_.reset(caf::actor_cast<caf::strong_actor_ptr>(std::move(actor)).detach());
  return handle;
}

}  // namespace vitrine::cluster
