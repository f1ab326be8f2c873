#pragma once

#include "actors/catalog/reader.hpp"
#include "cluster/runtime/jobs.hpp"

// Reads always apply the current rules, so no answer waits for a sweep. A sweep brings ledgers up to date,
// and tells the change stream about products that settings or time have changed without a write.

namespace vitrine::catalog {

cluster::job_definition sweep_job(const cluster::services& services);

/// Sends the product of each entry in a feed's ledgers the command that `choose` gives for it, if any.
status visit_ledgers(const catalog_reader& reader, std::uint32_t feed_id, const cluster::job& job,
                     const std::function<result<std::optional<pb::ProductCommand>>(
                         std::string_view id, const pb::LedgerEntry&)>& choose);

}  // namespace vitrine::catalog
