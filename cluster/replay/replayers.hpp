#pragma once

#include "cluster/replay/exported_log.hpp"
#include "cluster/replay/replay.hpp"
#include "cluster/runtime/engine.hpp"

// The two ways in which `replay_log` fills an engine that is new and not started.

namespace vitrine::cluster {

/// Restores the snapshot and blobs, then runs each entry again under the settings that it had.
result<replay_report> replay_exported(engine& target, const exported_log& log, const replay_options& options);

/// Runs each line as a commit of its own. A line with no time has that of the line before, or the present.
result<replay_report> replay_typed(engine& target, const file& lines, const replay_options& options);

}  // namespace vitrine::cluster
