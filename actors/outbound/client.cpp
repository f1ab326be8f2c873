#include "actors/outbound/client.hpp"

#include <csignal>
#include <fstream>
#include <limits>
#include <map>
#include <mutex>
#include <thread>
#include <utility>

#include <fmt/format.h>

#include "actors/outbound/transfer.hpp"

namespace vitrine::outbound {
namespace {

struct job {
  std::unique_ptr<transfer> work;
  completion done;
};

/// In order of arrival, since ids only grow.
using job_table = std::map<transfer_id, job>;

answer unavailable(std::string cause) {
  return {.outcome = fail(errc::unavailable, std::move(cause), "Try again later")};
}

/// Runs every transfer on one thread, which sleeps until a socket, a timeout or a caller needs it.
class curl_client final : public client {
 public:
  explicit curl_client(policy rules) : rules_(std::move(rules)), thread_([this] { run(); }) {}

  ~curl_client() override {
    post([](inbox& mail) { mail.stopping = true; });
    thread_.join();
  }

  transfer_id fetch(request what, body_sink sink, completion done) override {
    job next{std::make_unique<transfer>(rules_, std::move(what), std::move(sink)), std::move(done)};
    transfer_id id = 0;
    post([&](inbox& mail) { mail.arrived.emplace(id = ++last_id_, std::move(next)); });
    return id;
  }

  void cancel(transfer_id id) override {
    post([&](inbox& mail) { mail.cancelled.push_back(id); });
  }

 private:
  struct inbox {
    job_table arrived;
    std::vector<transfer_id> cancelled;
    bool stopping = false;
  };

  template <class Change>
  void post(const Change& change) {
    const std::lock_guard lock(mutex_);
    change(inbox_);
    curl_multi_wakeup(multi_.get());
  }

  /// Says whether to go on.
  bool read_mail() {
    std::unique_lock lock(mutex_);
    waiting_.merge(inbox_.arrived);
    const auto cancelled = std::exchange(inbox_.cancelled, {});
    const auto stopping = inbox_.stopping;
    lock.unlock();
    for (const auto id : cancelled)
      finish(id, unavailable("The call was cancelled"));
    return !stopping;
  }

  void run() {
    // A write to a closed connection must fail, not end the process.
    sigset_t broken_pipe;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, nullptr);

    while (read_mail()) {
      int still_running = 0;
      curl_multi_perform(multi_.get(), &still_running);
      collect_finished();
      admit_waiting();
      curl_multi_poll(multi_.get(), nullptr, 0, std::numeric_limits<int>::max(), nullptr);
    }
    // A completion may start another job, which must be answered too.
    for (read_mail(); !running_.empty() || !waiting_.empty(); read_mail())
      finish((running_.empty() ? waiting_ : running_).begin()->first, unavailable("The node is stopping"));
  }

  void admit_waiting() {
    while (!waiting_.empty() && running_.size() < rules_.settings.max_transfers) {
      auto& [id, next] = *running_.insert(waiting_.extract(waiting_.begin())).position;
      if (auto started = next.work->start(); !started)
        finish(id, {.outcome = std::move(started)});
      else
        run_hop(id, *next.work);
    }
    const auto limit = rules_.settings.max_queued_transfers;
    while (waiting_.size() > limit)
      finish(waiting_.rbegin()->first,
             unavailable(fmt::format("{} outbound calls are already waiting", limit)));
  }

  void run_hop(transfer_id id, const transfer& work) {
    if (curl_multi_add_handle(multi_.get(), work.handle()) == CURLM_OK)
      ids_[work.handle()] = id;
    else
      finish(id, unavailable("The call could not be started"));
  }

  void end_hop(CURL* handle) {
    if (ids_.erase(handle) != 0)
      curl_multi_remove_handle(multi_.get(), handle);
  }

  void collect_finished() {
    int left = 0;
    while (const auto* message = curl_multi_info_read(multi_.get(), &left)) {
      const auto code = message->data.result;
      const auto id = ids_.at(message->easy_handle);
      auto& work = *running_.at(id).work;
      end_hop(work.handle());
      if (auto given = work.finish_hop(code))
        finish(id, *std::move(given));
      else
        run_hop(id, work);
    }
  }

  /// Does nothing if the job has already ended.
  void finish(transfer_id id, answer given) {
    auto entry = running_.contains(id) ? running_.extract(id) : waiting_.extract(id);
    if (entry.empty())
      return;
    auto& [work, done] = entry.mapped();
    end_hop(work->handle());
    work.reset();
    done(std::move(given));
  }

  const policy rules_;
  const std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_{curl_multi_init(), curl_multi_cleanup};

  std::mutex mutex_;
  inbox inbox_;
  transfer_id last_id_ = 0;

  // Only the thread touches these.
  job_table waiting_;
  job_table running_;
  std::map<CURL*, transfer_id> ids_;

  std::thread thread_;
};

}  // namespace

result<std::unique_ptr<client>> make_client(const config::outbound_settings& settings) {
  policy rules{settings};
  for (const auto& text : settings.allow)
    rules.allowed.push_back(VITRINE_TRY(parse_network(text)));
  if (settings.max_transfers == 0)
    return fail(errc::invalid, "`outbound.max_transfers` is 0", "Set it to at least 1");
  if (!settings.ca_file.empty() && !std::ifstream(settings.ca_file))
    return fail(errc::invalid, fmt::format("Cannot read {}", settings.ca_file.string()),
                "Set `outbound.ca_file` to a PEM file of certificate authorities");
  static const auto initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
  if (initialised != CURLE_OK)
    return fail(errc::internal, fmt::format("libcurl did not start: {}", curl_easy_strerror(initialised)));
  return std::make_unique<curl_client>(std::move(rules));
}

}  // namespace vitrine::outbound
