#include "actors/catalog/reader.hpp"
#include "actors/feeds/feed_entity.hpp"
#include "actors/feeds/jobs.hpp"
#include "cluster/platform/channel.hpp"

namespace vitrine::feeds {
namespace {

result<outbound::request> request_for(const catalog::catalog_reader& reader, const catalog::feed_rules& feed,
                                      const pb::FetchedFile& known) {
  const auto& services = reader.services();
  const auto& source = feed.record.source();
  if (source.sealed_url().empty())
    return fail(errc::conflict, "The feed no longer has a url");
  const auto unseal = [&](const std::string& sealed) -> result<std::string> {
    return sealed.empty() ? std::string()
                          : services.sealer.unseal(seal_purpose(reader.name(), feed.name()), sealed);
  };
  outbound::request request;
  request.url = VITRINE_TRY(unseal(source.sealed_url()));
  request.username = VITRINE_TRY(unseal(source.sealed_username()));
  request.password = VITRINE_TRY(unseal(source.sealed_password()));
  request.host_key = feed.settings().host_key();
  request.max_bytes = services.settings.feeds.max_file_bytes;
  if (!known.blob().empty() && services.blobs.open(known.blob()))
    request.known = {known.etag(), known.last_modified()};
  return request;
}

/// One download into a blob, which stays pinned while this object lives.
class download {
 public:
  download(const cluster::services& services, outbound::client& client)
      : services_(services), client_(client) {}

  result<pb::FetchedFile> run(const cluster::job& job, const pb::FetchedFile& known) {
    const auto reader = VITRINE_TRY(catalog::catalog_reader::open_for_job(services_, job.origin.owner()));
    const auto* feed = reader.rules().feed(feed_id_in(job.origin.key()));
    if (feed == nullptr)
      return fail(errc::not_found, "The feed has been deleted");
    auto request = VITRINE_TRY(request_for(reader, *feed, known));
    const auto draft = VITRINE_TRY(services_.blobs.create());

    const cluster::channel<outbound::answer> answers(services_.platform.waiter);
    const auto transfer = client_.fetch(
        std::move(request), [&](std::string_view chunk) { return draft->append(chunk); }, answers.sender());
    const std::stop_callback cancel(job.stop, [&] { client_.cancel(transfer); });
    const auto answer = answers.pop();
    retry_after_ = answer.retry_after.value_or(duration{});
    VITRINE_TRY(answer.outcome);
    if (answer.not_modified)
      return known;

    pb::FetchedFile file;
    file.set_bytes(draft->size());
    pin_ = VITRINE_TRY(draft->finish());
    file.set_blob(*pin_);
    file.set_etag(answer.version.etag);
    file.set_last_modified(answer.version.last_modified);
    return file;
  }

  duration retry_after() const { return retry_after_; }

 private:
  const cluster::services& services_;
  outbound::client& client_;
  cluster::pinned_blob pin_;
  duration retry_after_{};
};

status fetch(const cluster::services& services, outbound::client& client, const cluster::job& job) {
  const auto order = VITRINE_TRY(from_bytes<pb::RunOrder>(job.origin.body()));
  const auto started_at = services.platform.clock.now();
  download attempt(services, client);
  auto file = attempt.run(job, order.known());
  VITRINE_TRY(job.proceed());

  pb::FeedCommand command;
  if (file) {
    auto& fetched = *command.mutable_fetched();
    fetched.set_number(order.number());
    fetched.set_attempt(order.attempt());
    fetched.set_started_at(to_micros(started_at));
    *fetched.mutable_file() = std::move(*file);
  } else {
    auto& failed = *command.mutable_fetch_failed();
    failed.set_number(order.number());
    failed.set_attempt(order.attempt());
    failed.set_error(file.error().detail());
    failed.set_may_retry(file.error().code == errc::unavailable || file.error().code == errc::disk_full);
    failed.set_retry_after_ms(std::chrono::ceil<std::chrono::milliseconds>(attempt.retry_after()).count());
  }
  VITRINE_TRY(tell_feed(services, job, order, command));
  return {};
}

}  // namespace

cluster::job_definition fetch_job(const cluster::services& services, outbound::client& client) {
  return {.name = std::string(fetch_job_name),
          .outside = true,
          .run = std::bind_front(fetch, std::cref(services), std::ref(client))};
}

std::string seal_purpose(std::string_view catalog, std::string_view feed) {
  return "feed/" + std::string(catalog) + '/' + std::string(feed);
}

}  // namespace vitrine::feeds
