#pragma once

#include "actors/catalog/kinds.hpp"

namespace vitrine::feeds {

/// Carries out the run at the head of the queue or, for a deleted feed, withdraws its values. One name for
/// both, so that they never overlap.
constexpr std::string_view work_job_name = "feed_work";
constexpr std::string_view fetch_job_name = "fetch";

cluster::kind_definition define_feed();

/// The id in a feed entity's key.
std::uint32_t feed_id_in(std::string_view entity_key);

/// A key of `catalog::runs_table`, where the newest run comes first.
std::string run_key(std::uint32_t feed_id, std::uint64_t number);

}  // namespace vitrine::feeds
