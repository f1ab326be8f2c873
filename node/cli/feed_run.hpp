#pragma once

#include "messages/feeds.pb.h"
#include "node/cli/command.hpp"
#include "node/cli/input_file.hpp"
#include "node/cli/node_client.hpp"

namespace vitrine::cli {

/// Sends `file` to the feed whose path is `feed_path`, and shows the run's progress until it is no longer
/// running. A held stop signal ends the wait.
result<pb::Run> run_file(node_client& node, const std::string& feed_path, input_file& file, bool dry_run);

exit_code exit_code_of(const pb::Run& run);

}  // namespace vitrine::cli
