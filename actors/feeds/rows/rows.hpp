#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "actors/feeds/formats/records.hpp"
#include "actors/feeds/rows/issue_log.hpp"
#include "messages/product.pb.h"
#include "messages/settings.pb.h"

// From records to products, in two steps. Reading is serial and cheap: it maps columns, applies the dialect
// and the rules, and finds the id. Converting parses and checks the values; a run does it in parallel, and
// only for rows that changed.

namespace vitrine::feeds {

/// Everything that decides what a file's rows mean.
struct row_settings {
  pb::FeedSettings feed{};
  /// The feed's currency, else the catalog's, else empty.
  std::string currency{};
  /// Whether the submitter may write a field, named as in a mask. Unset allows all.
  std::function<bool(std::string_view path)> may_write{};
  config::feed_limits limits{};
};

/// A row whose values are still text. Its views last until the callback returns.
struct raw_row {
  place where{};
  /// Never empty.
  std::string_view id{};
  /// The values, packed for `row_converter`.
  std::string_view cells{};
  /// Equal for rows that convert to the same product and issues, whatever the order of their columns. It
  /// covers the settings that conversion depends on, and is never zero.
  std::uint64_t hash = 0;
  /// The row is unusable and was reported, but it still lists `id`, whose product stays as it is.
  bool rejected = false;
};

struct read_summary {
  /// Rows that describe a product, rejected ones included.
  std::uint64_t rows = 0;
  /// Rows rejected with no id to hand over.
  std::uint64_t rejected_without_id = 0;
  /// Rows left out by a rule. Not counted in `rows`.
  std::uint64_t excluded = 0;
  std::string format{};
  std::string dialect{};
  /// The names of an archive's members, indexed by `place::member`.
  std::vector<std::string> members{};
};

/// Hands each row of `file` to `take`, and reports rejected rows and doubtful columns to `issues`.
result<read_summary> read_rows(const feed_file& file, const row_settings& settings, issue_log& issues,
                               const std::function<status(const raw_row&)>& take);

/// Refuses settings that no file could be read with: an unknown field, encoding or dialect, a bad pattern.
status check_row_settings(const pb::FeedSettings& feed);

struct converted_row {
  /// A serialised `pb::Product`, without the values that could not be understood.
  std::string product{};
  std::vector<pb::Issue> issues{};
};

/// Turns `raw_row::cells` into products. One for each thread.
class row_converter {
 public:
  explicit row_converter(const row_settings& settings);
  ~row_converter();

  /// The result lasts until the next call.
  const converted_row& convert(std::string_view id, std::string_view cells);

 private:
  struct state;
  std::unique_ptr<state> state_;
};

/// Holds a product that came as JSON to the rules for a file's values, and spells them the same way. A value
/// that a file would lose is refused here; lesser doubts are returned.
result<std::vector<pb::Issue>> normalise_product(pb::Product& product, const row_settings& settings);

}  // namespace vitrine::feeds
