#include "cluster/runtime/engine.hpp"

#include <spdlog/spdlog.h>

#include "cluster/platform/channel.hpp"
#include "cluster/runtime/courier.hpp"
#include "cluster/runtime/housekeeper.hpp"
#include "cluster/runtime/shard.hpp"
#include "cluster/store/history.hpp"
#include "cluster/store/shard_rows.hpp"

namespace vitrine::cluster {
namespace {

/// The end of every route: hands requests to this node's shards, and knows how many are unanswered.
class local_shards final : public transport {
 public:
  void deliver(shard_id shard, pb::Request request, on_response done) override {
    if (const auto admitted = admit(shard); !admitted) {
      done(fail(admitted.error()));
      return;
    }
    all[shard]->submit(std::move(request), [this, done = std::move(done)](result<pb::Response> response) {
      done(std::move(response));
      const std::lock_guard lock(mutex_);
      if (--unanswered_ == 0)
        changed_.notify_all();
    });
  }

  void drain(waiter& waiter) {
    std::unique_lock lock(mutex_);
    draining_ = true;
    while (unanswered_ != 0)
      waiter.wait(lock, changed_);
  }

  std::vector<std::unique_ptr<shard>> all;

 private:
  status admit(shard_id shard) {
    const std::lock_guard lock(mutex_);
    if (draining_)
      return fail(errc::unavailable, "The node is stopping", "Try again shortly");
    if (shard >= all.size())
      return fail(errc::invalid, fmt::format("There is no shard {}", shard));
    ++unanswered_;
    return {};
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::size_t unanswered_ = 0;
  bool draining_ = false;
};

}  // namespace

status check_no_gap(const pb::Entry& entry, std::uint64_t last_sequence) {
  if (entry.sequence() == last_sequence + 1)
    return {};
  return fail(errc::corrupt,
              fmt::format("The log of shard {} jumps from entry {} to {}", entry.shard(), last_sequence,
                          entry.sequence()),
              "Restore the data folder from a backup or an exported log");
}

struct engine::parts {
  parts(const cluster::platform& on, config::settings chosen, kind_registry known, data_folder claimed,
        cluster::sealer key, std::unique_ptr<store> opened, const engine::network& between)
      : platform(on),
        settings(std::move(chosen)),
        kinds(std::move(known)),
        folder(std::move(claimed)),
        sealer(std::move(key)),
        rows(std::move(opened)),
        network(between ? between(shards) : nullptr) {}

  ~parts() {
    quiesce();
    shards.all.clear();
  }

  status recover();
  status spawn_shards();
  status on_installed(const pb::Entry& entry);
  status on_shard_row(shard_id shard, const pb::Write& write);

  void quiesce() {
    watchers.close();
    if (jobs)
      jobs->stop();
    shards.drain(platform.waiter);
  }

  const cluster::platform& platform;
  config::settings settings;
  kind_registry kinds;
  data_folder folder;
  cluster::sealer sealer;
  std::unique_ptr<store> rows;
  local_shards shards;
  std::unique_ptr<transport> network;

  cluster::metrics metrics;
  control_view control;
  cluster::watchers watchers;
  blob_store blobs{platform.disk, folder.blobs(), folder.scratch(), settings.storage.min_free_bytes};
  message_log log{platform, folder.log(), settings.storage, metrics};
  cluster::router router{folder.manifest().shards(), network ? *network : shards, platform.waiter};
  cluster::services services{platform, settings, router, *rows, control, blobs, sealer, watchers, metrics};
  actor_runtime actors{platform.actors, platform.waiter};
  shard::surroundings around{services, kinds, actors,
                             log,      *rows, [this](const auto& entry) {
                               return on_installed(entry); }};
  prometheus::Counter& set_aside = metrics.counter("vitrine_commands_set_aside_total",
                                                   "Commands given up on after crashing their entity.");

  std::mutex outside_mutex;
  std::atomic<bool> outside_effects = !std::filesystem::exists(folder.effects_off());

  // Present once started.
  std::optional<cluster::courier> courier;
  std::optional<job_runner> jobs;
  std::optional<cluster::housekeeper> housekeeper;
};

status engine::parts::recover() {
  std::vector<std::uint64_t> sequences;
  for (shard_id shard = 0; shard <= folder.manifest().shards(); ++shard)
    sequences.push_back(VITRINE_TRY(rows->shard_state(shard)).sequence());
  const auto floor = VITRINE_TRY(rows->log_floor());
  const auto base = VITRINE_TRY(list_bases(platform.disk, folder)).back();
  if (floor == 0 && !base.checkpoint.empty() && std::ranges::max(sequences) == 0)
    return fail(errc::corrupt, "The store is empty, but the log does not go back to the start",
                fmt::format("Copy {} to {}", base.checkpoint.string(), folder.store().string()));
  return log.recover(floor, base.first_segment, [&](const pb::Entry& entry) -> status {
    if (entry.shard() >= sequences.size())
      return fail(errc::corrupt, "The log belongs to a data folder with more shards");
    if (entry.sequence() <= sequences[entry.shard()])
      return {};
    VITRINE_TRY(check_no_gap(entry, sequences[entry.shard()]++));
    return rows->install(entry, floor);
  });
}

status engine::parts::spawn_shards() {
  control.set(VITRINE_TRY(control_state::load(*rows, kinds)));
  shards.all.clear();
  for (shard_id id = 0; id <= folder.manifest().shards(); ++id) {
    auto state = VITRINE_TRY(rows->shard_state(id));
    shards.all.push_back(std::make_unique<shard>(id, std::move(state), around));
  }
  return {};
}

status engine::parts::on_installed(const pb::Entry& entry) {
  if (entry.shard() == control_shard)
    control.set(VITRINE_TRY(control.get()->after(entry, kinds)));
  for (const auto& write : entry.writes())
    if (write.key().starts_with('\0'))
      VITRINE_TRY(on_shard_row(entry.shard(), write));
  return {};
}

status engine::parts::on_shard_row(shard_id shard, const pb::Write& write) {
  const auto [nobody, of, key] = split_row_key(write.key());
  const bool put = write.operation() == pb::Write::put;
  if (of == shard_rows::changes && put) {
    const auto changed = split_row_key(key.substr(sizeof(std::uint32_t)));
    watchers.notify(changed.owner, changed.of);
  } else if (of == shard_rows::set_aside && put) {
    set_aside.Increment();
  } else if (!housekeeper) {
    return {};
  } else if (of == shard_rows::outbox && put) {
    courier->mail_waiting(shard, from_ordered<shard_id>(key));
  } else if (of == shard_rows::timers && put) {
    courier->timer_set(shard, from_micros(static_cast<std::int64_t>(from_ordered<std::uint64_t>(key))));
  } else if (of == shard_rows::jobs) {
    return jobs->row_changed(shard, key, write.value());
  } else if (of == shard_rows::blob_holds && !put) {
    housekeeper->tidy_soon();
  }
  return {};
}

engine::engine(std::unique_ptr<parts> opened) : parts_(std::move(opened)) {}

engine::~engine() = default;

result<std::unique_ptr<engine>> engine::open(const platform& platform, config::settings settings,
                                             std::vector<kind_definition> kinds, const network& between) {
  auto folder = VITRINE_TRY(
      data_folder::claim(platform.disk, settings.data, static_cast<std::uint32_t>(settings.storage.shards)));
  auto key = VITRINE_TRY(sealer::open(platform.disk, folder.seal_key()));
  auto rows = VITRINE_TRY(store::open(folder.store(), settings.storage));
  auto opened = std::make_unique<parts>(platform, std::move(settings), kind_registry(std::move(kinds)),
                                        std::move(folder), std::move(key), std::move(rows), between);
  VITRINE_TRY(opened->recover());
  VITRINE_TRY(opened->spawn_shards());
  return std::unique_ptr<engine>(new engine(std::move(opened)));
}

const services& engine::services() const {
  return parts_->services;
}

const kind_registry& engine::kinds() const {
  return parts_->kinds;
}

const data_folder& engine::folder() const {
  return parts_->folder;
}

status engine::start(std::vector<job_definition> jobs) {
  auto& all = *parts_;
  all.courier.emplace(all.services, all.kinds, all.actors);
  all.jobs.emplace(all.services, std::move(jobs), all.outside_effects);
  all.housekeeper.emplace(all.services, all.folder, *all.rows, all.log);
  // Every stored job is known before anything runs that could end one.
  for (shard_id shard = 0; shard < all.shards.all.size(); ++shard) {
    auto job = all.rows->scan(shard, shard_rows::key(shard_rows::jobs));
    for (; job.valid(); job.next())
      VITRINE_TRY(all.jobs->row_changed(shard, job.key(), job.value()));
    VITRINE_TRY(job.finish());
  }
  all.jobs->start();
  for (shard_id shard = 0; shard < all.shards.all.size(); ++shard)
    VITRINE_TRY(all.courier->resume(shard));
  return {};
}

status engine::stop() {
  parts_->quiesce();
  return parts_->rows->flush();
}

status engine::health() const {
  return parts_->log.health();
}

bool engine::outside_effects() const {
  return parts_->outside_effects;
}

status engine::set_outside_effects(bool on) {
  auto& all = *parts_;
  auto& disk = all.platform.disk;
  const std::lock_guard lock(all.outside_mutex);
  VITRINE_TRY(on ? disk.remove(all.folder.effects_off())
                 : write_whole(disk, all.folder.effects_off(),
                               "While this file exists, this node calls no other host.\n"));
  VITRINE_TRY(disk.sync_folder(all.folder.root()));
  all.outside_effects = on;
  if (all.jobs)
    all.jobs->allow_outside(on);
  return {};
}

result<std::pair<pb::Entry, pb::Response>> engine::rerun(pb::Entry logged,
                                                         std::shared_ptr<const control_state> control) {
  if (logged.shard() >= parts_->shards.all.size())
    return fail(errc::invalid, fmt::format("There is no shard {}", logged.shard()));
  const channel<result<std::pair<pb::Entry, pb::Response>>> made(parts_->platform.waiter);
  auto& shard = *parts_->shards.all[logged.shard()];
  shard.rerun(std::move(logged), std::move(control), made.sender());
  return made.pop();
}

status engine::restore(const pb::Entry& writes) {
  return parts_->rows->install(writes, parts_->log.floor());
}

status engine::end_restore() {
  VITRINE_TRY(add_base(parts_->folder, *parts_->rows, parts_->log));
  return parts_->spawn_shards();
}

}  // namespace vitrine::cluster
