#include "actors/feeds/runs/run.hpp"

#include <fmt/format.h>

#include "actors/catalog/values/fields.hpp"
#include "cluster/routing/bulk_sender.hpp"

namespace vitrine::feeds {
namespace {

// Where each stage ends on the progress bar.
constexpr std::uint64_t read_percent = 25;
constexpr std::uint64_t compared_percent = 45;

/// Shards whose segments are sent in turn. Enough to keep the cores busy, and few enough that the store's
/// files each cover a narrow range of keys.
constexpr std::size_t shards_at_once = 4;

class run_attempt {
 public:
  run_attempt(const run_context& run, const progress_board::entry& progress)
      : run_(run),
        services_(run.reader.services()),
        progress_(progress),
        segments_(services_.blobs),
        plans_(services_.router.data_shards()) {}

  /// Reads and compares the file, and logs the decision.
  result<pb::RunDecision> plan(const decision_log& log_decision) {
    row_sorter rows(services_.platform, services_.blobs, plans_.size(),
                    services_.settings.feeds.sort_buffer_bytes);
    VITRINE_TRY(read_file(rows));
    // A feed with no products has none to lose, so its rows need not wait on disk for the decision.
    if (run_.order.held_since() == 0 && VITRINE_TRY(count_products(1)) == 0) {
      auto decision = VITRINE_TRY(log_decision({}));
      if (decision.hold() == pb::RunDecision::none)
        VITRINE_TRY(compare_and_send(rows));
      return decision;
    }
    VITRINE_TRY(compare(rows));
    return log_decision(VITRINE_TRY(decide()));
  }

  result<pb::RunDecision> decide() const {
    pb::RunDecision decision;
    std::uint64_t missing = 0;
    std::uint64_t stripped = 0;
    catalog::field_set stripped_fields;
    for (const auto& each : plans_) {
      decision.set_missing(decision.missing() + each.missing);
      missing += each.missing_established;
      stripped += each.stripped;
      stripped_fields = stripped_fields | each.stripped_fields;
    }
    if (run_.order.confirmed())
      return decision;

    const auto products = VITRINE_TRY(count_products(2 * std::max(stripped, missing)));
    if (2 * stripped > products) {
      decision.set_hold(pb::RunDecision::everything);
      decision.set_reason(
          fmt::format("This file would take {} from {} of the feed's {} products, so nothing was applied",
                      field_names(stripped_fields), stripped, products));
    } else if (2 * missing > products) {
      decision.set_hold(pb::RunDecision::removals);
      decision.set_reason(fmt::format("This file leaves out {} of the feed's {} products, so they were kept",
                                      missing, products));
    }
    return decision;
  }

  status apply(const pb::RunDecision& decision) {
    if (decision.hold() == pb::RunDecision::everything)
      return {};
    VITRINE_TRY(submit(&shard_plan::updates, &run_attempt::count_updates));
    if (run_.order.run().dry_run())
      return {};
    if (run_.is_whole_feed() && decision.hold() == pb::RunDecision::none)
      return submit(&shard_plan::removals, &run_attempt::count_removals);
    return submit(&shard_plan::listings, nullptr);
  }

  pb::Run report(const pb::RunDecision& decision) const {
    auto all = tally_;
    for (const auto& each : plans_)
      all.merge(each.tally);
    pb::Run ended;
    all.report(file_, ended);
    if (decision.hold() == pb::RunDecision::none) {
      ended.set_state(pb::Run::succeeded);
      ended.set_removed(decision.missing() - std::min(kept_, decision.missing()));
    } else {
      ended.set_state(pb::Run::held);
      ended.set_would_remove(decision.missing());
      ended.set_error(
          error{errc::conflict, decision.reason(), "Confirm the run, or send a corrected file"}.detail());
    }
    return ended;
  }

 private:
  using request_loader = std::function<result<pb::Request>()>;
  using reply_counter = status (run_attempt::*)(const request_loader&, pb::Response&);

  status read_file(row_sorter& rows) {
    const auto blob = VITRINE_TRY(services_.blobs.open(run_.order.blob()));
    const feed_file file{
        blob->size(), [&](std::uint64_t offset, std::span<char> buffer) -> result<std::size_t> {
          VITRINE_TRY(run_.job.proceed());
          progress_.set("reading", read_percent * std::min(offset, blob->size()) / (blob->size() + 1));
          return blob->read(offset, buffer);
        }};
    file_ = VITRINE_TRY(read_rows(file, run_.settings, tally_.issues, [&](const raw_row& row) {
      return rows.add(services_.router.shard_of(run_.reader.name(), row.id) - 1, row);
    }));
    return rows.finish();
  }

  status compare(const row_sorter& rows) {
    std::atomic<std::uint64_t> compared = 0;
    return cluster::in_parallel(services_.platform, plans_.size(), [&](std::size_t index) -> status {
      plans_[index] = VITRINE_TRY(compare_shard(run_, index + 1, rows, file_.members, segments_));
      progress_.set("comparing",
                    read_percent + (compared_percent - read_percent) * ++compared / plans_.size());
      return {};
    });
  }

  status compare_and_send(const row_sorter& rows) {
    cluster::bulk_sender sender(services_.router, services_.platform.waiter);
    for (cluster::shard_id shard = 1; shard <= plans_.size(); ++shard) {
      progress_.set("applying", read_percent + (100 - read_percent) * (shard - 1) / plans_.size());
      const auto send = [&](pb::Request request) {
        request.set_dry_run(run_.order.run().dry_run());
        auto count = [this, sent = to_bytes(request)](pb::Response& response) {
          return count_updates([&] { return from_bytes<pb::Request>(sent); }, response);
        };
        return sender.send(shard, std::move(request), std::move(count));
      };
      plans_[shard - 1] = VITRINE_TRY(compare_shard(run_, shard, rows, file_.members, segments_, send));
    }
    return sender.finish();
  }

  /// The feed's established products, counted no further than `enough`.
  result<std::uint64_t> count_products(std::uint64_t enough) const {
    std::uint64_t products = 0;
    for (cluster::shard_id shard = 1; shard <= plans_.size() && products < enough; ++shard)
      VITRINE_TRY(catalog::for_each_entry(run_.reader.ledger(shard, run_.feed.id()),
                                          [&](std::string_view /*id*/, const pb::LedgerEntry& entry) {
                                            products += run_.is_established(entry) ? 1 : 0;
                                            return status{};
                                          }));
    return products;
  }

  static std::string field_names(catalog::field_set fields) {
    std::vector<std::string_view> names;
    for (int number = 1; number < catalog::field_set::capacity; ++number)
      if (fields.has(number))
        names.push_back(catalog::field_name(number));
    return fmt::format("{}", fmt::join(names, " or "));
  }

  result<pb::Request> load(spill_file::extent segment) {
    buffer_.resize(segment.size);
    VITRINE_TRY(segments_.read(segment.offset, buffer_));
    return from_bytes<pb::Request>(buffer_);
  }

  status submit(shard_plan::segments shard_plan::* which, reply_counter count) {
    struct step {
      std::size_t group;
      std::size_t turn;
      cluster::shard_id shard;
      spill_file::extent segment;
    };
    std::vector<step> steps;
    for (std::size_t index = 0; index < plans_.size(); ++index)
      for (std::size_t turn = 0; const auto& segment : plans_[index].*which)
        steps.push_back({index / shards_at_once, turn++, static_cast<cluster::shard_id>(index + 1), segment});
    std::ranges::sort(steps, {},
                      [](const step& each) { return std::tie(each.group, each.turn, each.shard); });

    cluster::bulk_sender sender(services_.router, services_.platform.waiter);
    for (std::size_t sent = 0; const auto& next : steps) {
      VITRINE_TRY(run_.job.proceed());
      progress_.set("applying", compared_percent + (100 - compared_percent) * sent++ / steps.size());
      auto request = VITRINE_TRY(load(next.segment));
      request.set_dry_run(run_.order.run().dry_run());
      VITRINE_TRY(sender.send(next.shard, std::move(request), [this, count, next](pb::Response& response) {
        return count != nullptr ? (this->*count)([&] { return load(next.segment); }, response) : status{};
      }));
    }
    return sender.finish();
  }

  status count_updates(const request_loader& load_sent, pb::Response& response) {
    // Most replies are only counted, so the commands are read again only when one needs its id.
    std::optional<pb::Request> sent;
    const auto command_at = [&](int index) -> result<const pb::Command*> {
      if (!sent)
        sent = VITRINE_TRY(load_sent());
      return &sent->commands(index);
    };
    pb::ProductReply reply;
    for (int i = 0; i < response.replies_size(); ++i) {
      if (const auto& answer = response.replies(i); answer.has_refusal()) {
        VITRINE_TRY(count_refusal(*VITRINE_TRY(command_at(i)), from_message(answer.refusal())));
        continue;
      }
      VITRINE_TRY(from_bytes(response.replies(i).body(), reply));
      auto found = catalog::verdict::from(reply.verdict());
      if (found.has(catalog::fault::not_listed))
        found = VITRINE_TRY(
            run_.reader.allow_for_listing(VITRINE_TRY(command_at(i))->key(), reply.primary_feed_id(), found));
      tally_.count(reply.change(), reply.primary_feed_id() != 0 ? std::optional(found) : std::nullopt);
      if (run_.order.run().dry_run() && reply.change() != pb::Change::unchanged) {
        pb::Change change;
        change.set_id(VITRINE_TRY(command_at(i))->key());
        change.set_change(reply.change());
        *change.mutable_fields() = reply.changed_fields();
        tally_.add_example(std::move(change));
      }
    }
    return {};
  }

  status count_refusal(const pb::Command& command, const error& why) {
    if (why.code == errc::not_found)
      return fail(why);
    const auto body = VITRINE_TRY(from_bytes<pb::ProductCommand>(command.body()));
    const auto* code = why.code == errc::conflict ? "id_in_other_feed" : "row_set_aside";
    tally_.issues.add({body.row().member(), body.row().line()}, command.key(),
                      make_issue(pb::Issue::error, code, "id", why.detail()));
    tally_.count_rejected();
    return {};
  }

  status count_removals(const request_loader& /*load_sent*/, pb::Response& response) {
    for (const auto& answer : response.replies())
      if (VITRINE_TRY(from_bytes<pb::ProductReply>(answer.body())).change() != pb::Change::removed)
        ++kept_;
    return {};
  }

  const run_context& run_;
  const cluster::services& services_;
  const progress_board::entry& progress_;
  spill_file segments_;
  std::vector<shard_plan> plans_;
  read_summary file_;
  run_tally tally_;
  /// Missing products that were edited before their removal reached them.
  std::uint64_t kept_ = 0;
  std::string buffer_;
};

}  // namespace

row_settings settings_for(const catalog::catalog_reader& reader, const catalog::feed_rules& feed,
                          bool restricted) {
  const auto& own_currency = feed.settings().currency();
  row_settings settings{
      .feed = feed.settings(),
      .currency = own_currency.empty() ? reader.rules().state().settings().currency() : own_currency,
      .limits = reader.services().settings.feeds};
  if (restricted || !feed.fields.empty())
    settings.may_write = [&feed, restricted](std::string_view path) {
      return feed.may_write(path, restricted);
    };
  return settings;
}

result<pb::Run> carry_out(const run_context& run, const decision_log& log_decision,
                          const progress_board::entry& progress) {
  if (!run.feed.is_primary() && !run.reader.rules().state().had_primary_run())
    return fail(errc::conflict,
                "A supplemental feed adds to products, and this catalog has had no successful primary run",
                "Run a primary feed first, then send this file again");
  run_attempt attempt(run, progress);
  const auto decision = VITRINE_TRY(attempt.plan(log_decision));
  VITRINE_TRY(attempt.apply(decision));
  return attempt.report(decision);
}

}  // namespace vitrine::feeds
