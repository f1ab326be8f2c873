#include <charconv>

#include <fmt/format.h>

#include "actors/feeds/api/routes.hpp"
#include "actors/feeds/feed_entity.hpp"
#include "actors/gateway/commands.hpp"

namespace vitrine::feeds {
namespace {

/// Zero, which no run has, for anything but a number.
std::uint64_t run_number(std::string_view id) {
  std::uint64_t number = 0;
  return std::from_chars(id.data(), id.data() + id.size(), number).ptr == id.data() + id.size() ? number : 0;
}

/// The runs of the feed that a call names.
struct feed_runs {
  called_feed feed;
  const progress_board* board;

  const cluster::services& services() const { return feed.reader.services(); }

  result<pb::Run> parse(std::string_view row) const {
    auto run = VITRINE_TRY(from_bytes<pb::Run>(row));
    if (run.state() == pb::Run::running)
      if (auto progress = board->find({feed.reader.name(), feed.rules->id(), run_number(run.id())}))
        *run.mutable_progress() = std::move(*progress);
    return run;
  }

  result<pb::Run> get(const std::string& id) const {
    const auto row = VITRINE_TRY(feed.read(catalog::runs_table, run_key(feed.rules->id(), run_number(id))));
    if (!row)
      return fail(errc::not_found, fmt::format("The feed {} has no run {}", feed.rules->name(), id),
                  "A feed keeps its last 100 runs, until it is deleted");
    return parse(*row);
  }

  result<pb::RunList> list(const gateway::page& page) const {
    const auto prefix =
        cluster::row_key(feed.reader.name(), catalog::runs_table, catalog::feed_row_key(feed.rules->id()));
    auto row = services().rows.scan(services().router.shard_of(feed.reader.name(), feed.entity_key()), prefix,
                                    page.cursor);
    pb::RunList runs;
    for (; row.valid() && static_cast<std::size_t>(runs.runs_size()) < page.size; row.next())
      *runs.add_runs() = VITRINE_TRY(parse(row.value()));
    VITRINE_TRY(row.finish());
    if (row.valid())
      runs.set_next_page_token(gateway::page_token(row.key()));
    return runs;
  }
};

/// Answers a call with a run: as it is now or, with `wait`, once it is no longer running or the node stops.
class run_answer : public std::enable_shared_from_this<run_answer> {
 public:
  run_answer(feed_runs runs, std::string id, bool wait, gateway::responder reply)
      : runs_(std::move(runs)), id_(std::move(id)), wait_(wait), reply_(std::move(reply)) {}

  void look_soon() {
    runs_.services().platform.storage.post([self = shared_from_this()] { self->look(); });
  }

 private:
  void look() {
    const std::lock_guard lock(mutex_);
    if (!reply_)
      return;
    const bool watching =
        wait_ && runs_.services().watchers.watch(runs_.feed.reader.name(), catalog::feed_kind.states,
                                                 [self = shared_from_this()] { self->look_soon(); });
    auto run = runs_.get(id_);
    if (!watching || !run || run->state() != pb::Run::running)
      std::exchange(reply_, std::nullopt)->send(std::move(run));
  }

  feed_runs runs_;
  std::string id_;
  bool wait_;
  std::mutex mutex_;
  std::optional<gateway::responder> reply_;
};

/// What every route of a run reads from its call.
struct run_call {
  feed_runs runs;
  bool wait;

  static result<run_call> read(const cluster::services& services, const progress_board& board,
                               const gateway::call& call) {
    return run_call{{VITRINE_TRY(called_feed::open(services, call)), &board},
                    VITRINE_TRY(gateway::read_flag(call, "wait")).value_or(false)};
  }

  void answer(std::string id, const gateway::responder& reply) const {
    std::make_shared<run_answer>(runs, std::move(id), wait, reply)->look_soon();
  }

  /// Sends `command` to the feed, and answers with the run that it names. `pin` is kept until then.
  void submit(const pb::FeedCommand& command, const gateway::responder& reply,
              cluster::pinned_blob pin = {}) const {
    auto request = gateway::request_for(
        reply.request(),
        catalog::feed_kind.command(runs.feed.reader.name(), runs.feed.entity_key(), command));
    runs.services().router.ask(
        std::move(request), [self = *this, reply, pin = std::move(pin)](const result<std::string>& body) {
          const auto told =
              body.and_then([](const std::string& bytes) { return from_bytes<pb::FeedReply>(bytes); });
          if (told)
            self.answer(told->run().id(), reply);
          else
            reply.send(told.error());
        });
  }
};

/// Receives a run's file into a blob.
class run_upload final : public gateway::upload_sink {
 public:
  run_upload(const cluster::engine& engine, run_call asked, bool dry_run)
      : engine_(engine), asked_(std::move(asked)), dry_run_(dry_run) {}

  status write(std::string_view bytes) override {
    if (!draft_)
      draft_ = VITRINE_TRY(engine_.services().blobs.create());
    return draft_->append(bytes);
  }

  void finish(const gateway::call& call, const gateway::responder& reply) override {
    pb::FeedCommand command;
    auto& order = *command.mutable_start();
    order.set_request_id(call.request_id);
    order.set_restricted(asked_.runs.feed.restricted);
    order.mutable_run()->set_dry_run(dry_run_);
    // From its first byte: an edit made while it was uploading is newer than anything in it.
    order.mutable_run()->set_received_at(to_micros(call.arrived));
    const auto pin = take_file(order);
    if (pin)
      asked_.submit(command, reply, *pin);
    else
      reply.send(pin.error());
  }

 private:
  result<cluster::pinned_blob> take_file(pb::RunOrder& order) {
    if (draft_ && draft_->size() != 0) {
      order.mutable_run()->set_bytes(draft_->size());
      auto pin = VITRINE_TRY(draft_->finish());
      order.set_blob(*pin);
      return pin;
    }
    if (asked_.runs.feed.rules->record.source().sealed_url().empty())
      return fail(errc::invalid, "The call has no body, and the feed has no url to fetch",
                  "Send the file as the body, or set the feed's url");
    if (!engine_.outside_effects())
      return fail(
          errc::conflict, "Outside effects are off on this node, so it fetches nothing",
          "Send the file as the body, or have an operator PATCH /v1/node with {\"outside_effects\": true}");
    return nullptr;
  }

  const cluster::engine& engine_;
  run_call asked_;
  bool dry_run_;
  std::unique_ptr<cluster::blob_writer> draft_;
};

}  // namespace

std::vector<gateway::route> run_routes(const cluster::engine& engine, const progress_board& progress) {
  using gateway::access;
  const auto& services = engine.services();
  const auto read_call = std::bind_front(run_call::read, std::cref(services), std::cref(progress));
  const auto open_upload =
      [&engine, read_call](const gateway::call& call) -> result<std::unique_ptr<gateway::upload_sink>> {
    VITRINE_TRY(engine.services().blobs.check_room(call.content_length.value_or(0)));
    return std::make_unique<run_upload>(engine, VITRINE_TRY(read_call(call)),
                                        VITRINE_TRY(gateway::read_flag(call, "dry_run")).value_or(false));
  };
  const auto list = [read_call](const cluster::services& /*same*/,
                                const gateway::call& call) -> result<pb::RunList> {
    return VITRINE_TRY(read_call(call)).runs.list(VITRINE_TRY(gateway::read_page(call, 20)));
  };
  const auto with_run = [read_call](auto act) {
    return [=](const gateway::call& call, const gateway::responder& reply) {
      if (const auto asked = read_call(call))
        act(*asked, call.path_value("run"), reply);
      else
        reply.send(asked.error());
    };
  };
  const auto confirm = [](const run_call& asked, const std::string& id, const gateway::responder& reply) {
    pb::FeedCommand command;
    command.set_confirm(run_number(id));
    asked.submit(command, reply);
  };

  const auto* run = pb::Run::descriptor();
  return {
      {.method = "POST",
       .pattern = feed_pattern + "/runs",
       .access = access::tenant_or_feed,
       .query = {"wait", "dry_run"},
       .body = gateway::body_kind::upload,
       .response = run,
       .summary = "Run the file in the body, or else fetch the feed's url",
       .open_upload = open_upload,
       .max_upload_bytes = services.settings.feeds.max_file_bytes},
      {.method = "GET",
       .pattern = feed_pattern + "/runs",
       .access = access::tenant_or_feed,
       .query = {"page_size", "page_token"},
       .response = pb::RunList::descriptor(),
       .summary = "List a feed's runs, newest first",
       .handle = catalog::query_handler(services, list)},
      {.method = "GET",
       .pattern = feed_pattern + "/runs/{run}",
       .access = access::tenant_or_feed,
       .query = {"wait"},
       .response = run,
       .summary = "Read a run",
       .handle = with_run(std::mem_fn(&run_call::answer))},
      {.method = "POST",
       .pattern = feed_pattern + "/runs/{run}/confirm",
       .access = access::tenant,
       .query = {"wait"},
       .response = run,
       .summary = "Let a held run go ahead",
       .handle = with_run(confirm)},
  };
}

}  // namespace vitrine::feeds
