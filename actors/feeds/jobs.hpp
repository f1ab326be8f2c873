#pragma once

#include "actors/feeds/runs/progress.hpp"
#include "actors/outbound/client.hpp"
#include "cluster/runtime/jobs.hpp"

namespace vitrine::feeds {

cluster::job_definition work_job(const cluster::services& services, progress_board& progress);

cluster::job_definition fetch_job(const cluster::services& services, outbound::client& client);

/// Sends `command` to the feed that started `job`, on behalf of `order`.
result<pb::FeedReply> tell_feed(const cluster::services& services, const cluster::job& job,
                                const pb::RunOrder& order, const pb::FeedCommand& command);

/// What a feed's secrets are sealed for, so that they open for no other feed.
std::string seal_purpose(std::string_view catalog, std::string_view feed);

}  // namespace vitrine::feeds
