#pragma once

#include "actors/feeds/runs/comparison.hpp"
#include "actors/feeds/runs/progress.hpp"

namespace vitrine::feeds {

/// What a feed's rows and edits are read with. `reader` must outlive the result.
row_settings settings_for(const catalog::catalog_reader& reader, const catalog::feed_rules& feed,
                          bool restricted);

/// Logs a run's decision, and returns the first that was logged.
using decision_log = std::function<result<pb::RunDecision>(pb::RunDecision)>;

/// Takes a received file through the steps of a run: read and partition, compare with the ledgers, decide,
/// submit, remove. Nothing changes before the decision, and every step may be repeated, so a run resumes by
/// being carried out again. Returns the run as it ended, `succeeded` or `held`.
result<pb::Run> carry_out(const run_context& run, const decision_log& log_decision,
                          const progress_board::entry& progress);

}  // namespace vitrine::feeds
