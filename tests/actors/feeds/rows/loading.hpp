#pragma once

#include <string>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "actors/feeds/rows/rows.hpp"
#include "tests/support/results.hpp"

namespace vitrine::test {

/// All that reading and converting a file gave.
struct loaded_feed {
  feeds::read_summary summary;
  std::vector<pb::Product> products;
  std::vector<std::uint64_t> hashes;
  std::vector<std::string> rejected_ids;
  std::vector<pb::IssueGroup> issues;

  /// Each example as "line code".
  std::vector<std::string> codes() const {
    std::vector<std::string> listed;
    for (const auto& group : issues)
      for (const auto& example : group.examples())
        listed.push_back(fmt::format("{} {}", example.line(), group.code()));
    std::ranges::sort(listed);
    return listed;
  }

  const pb::Product& operator[](std::string_view id) const {
    return products.at(std::ranges::find(products, id, &pb::Product::id) - products.begin());
  }
};

inline feeds::row_settings settings_from(std::string_view feed_json) {
  const auto feed = parsed<pb::FeedSettings>(feed_json);
  return {.feed = feed, .currency = feed.currency()};
}

/// Also fails if a product's bytes are not those that protobuf would write.
inline result<loaded_feed> try_load(std::string_view bytes, const feeds::row_settings& settings) {
  loaded_feed loaded;
  feeds::issue_log issues;
  feeds::row_converter converter(settings);
  const auto take = [&](const feeds::raw_row& row) -> status {
    if (row.rejected) {
      loaded.rejected_ids.emplace_back(row.id);
      return {};
    }
    const auto& converted = converter.convert(row.id, row.cells);
    auto& product = loaded.products.emplace_back();
    if (!product.ParseFromString(converted.product) || product.SerializeAsString() != converted.product)
      return fail(errc::internal, "The product's bytes are not canonical");
    loaded.hashes.push_back(row.hash);
    for (const auto& issue : converted.issues)
      issues.add(row.where, row.id, issue);
    return {};
  };
  loaded.summary = VITRINE_TRY(read_rows(feeds::file_in_memory(bytes), settings, issues, take));
  loaded.issues = issues.groups();
  return loaded;
}

inline loaded_feed load(std::string_view bytes, std::string_view feed_json = "{}") {
  return must(try_load(bytes, settings_from(feed_json)));
}

inline std::string spelled(const pb::Money& money) {
  return money.amount().empty() ? "" : money.amount() + " " + money.currency();
}

/// A product's JSON in one spelling, for comparing.
inline std::string product_json(std::string_view json) {
  return to_json(parsed<pb::Product>(json));
}

}  // namespace vitrine::test
