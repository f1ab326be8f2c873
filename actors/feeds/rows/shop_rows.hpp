#pragma once

#include <functional>
#include <memory>
#include <string>

#include "actors/feeds/rows/columns.hpp"
#include "actors/feeds/rows/draft.hpp"
#include "messages/error.hpp"

namespace vitrine::feeds {

struct shop_context {
  const column_map& columns;
  /// What stands before a product's handle or id in its link. Empty if the shop's address is unknown.
  std::string link_prefix;
  /// The most that may be held of rows that others depend on.
  std::uint64_t max_held_bytes;
  std::function<status(draft&)> emit;
};

/// Makes whole products of a shop export's rows, whose variants rely on a parent row. A row may be held back
/// until its relatives have come, so products do not always come in the file's order.
class shop_rows {
 public:
  virtual ~shop_rows() = default;

  virtual status add(draft& row) = 0;

  /// Emits what is still held.
  virtual status finish() = 0;
};

/// Null for a dialect whose rows stand alone.
std::unique_ptr<shop_rows> make_shop_rows(shop_context context);

}  // namespace vitrine::feeds
