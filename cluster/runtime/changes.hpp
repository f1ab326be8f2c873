#pragma once

#include "cluster/runtime/services.hpp"

// Following what an owner's entities of one kind publish. A follower keeps its own cursor, and one that falls
// behind what shards keep (at least six days) starts again with a scan.

namespace vitrine::cluster {

/// A cursor before every change that is still kept.
pb::ChangeCursor oldest_changes(const services& services);

/// A cursor after every change committed so far.
result<pb::ChangeCursor> latest_changes(const services& services);

/// The keys of up to `limit` entities that changed after `cursor`, which moves past them. Fewer means that
/// the follower has caught up. A key comes once for each change. A cursor that is too old is `errc::gone`.
result<std::vector<std::string>> read_changes(const services& services, std::string_view owner, table states,
                                              pb::ChangeCursor& cursor, std::size_t limit);

}  // namespace vitrine::cluster
