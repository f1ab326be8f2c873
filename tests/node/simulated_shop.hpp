#pragma once

#include <fmt/format.h>

#include "actors/gateway/route_table.hpp"
#include "messages/feeds.pb.h"
#include "node/features.hpp"
#include "tests/support/simulated_node.hpp"

namespace vitrine::test {

/// A feed host that answers from a script.
class scripted_host final : public outbound::client {
 public:
  std::string body;
  std::string etag;
  int failures_left = 0;
  int calls = 0;

  outbound::transfer_id fetch(outbound::request what, outbound::body_sink sink,
                              outbound::completion done) override;
  void cancel(outbound::transfer_id /*id*/) override {}
};

/// Every feature on a simulation, called through its routes. It starts with the catalog `shop` and its
/// primary feed `main`, and paths are relative to that catalog.
class simulated_shop {
 public:
  explicit simulated_shop(std::uint64_t seed = 0);
  ~simulated_shop() { node.kill(); }

  scripted_host host;
  simulated_node node;

  /// Starts the node, or starts it again after `node.kill()`.
  void start();

  /// The body of a successful answer, or an error that holds the problem.
  result<std::string> call(const std::string& method, const std::string& path, const std::string& body = {});

  template <class Message>
  Message get(const std::string& path) {
    return parsed<Message>(must(call("GET", path)));
  }

  void put_feed(const std::string& name, const std::string& settings) {
    must(call("PUT", "/feeds/" + name, settings));
  }

  pb::Run run(const std::string& feed, const std::string& file, const std::string& query = {}) {
    return parsed<pb::Run>(must(call("POST", "/feeds/" + feed + "/runs?wait=true" + query, file)));
  }

  /// Runs one of tests/data/feed-faults.
  pb::Run run_fault(const std::string& feed, const std::string& name) {
    return run(feed, read_file(source_path("tests/data/feed-faults/" + name)));
  }

  pb::ProductView product(const std::string& id) { return get<pb::ProductView>("/products/" + id); }
  pb::CatalogSettings catalog() { return get<pb::CatalogSettings>(""); }

  /// If set, the next call's headers arrived then.
  std::optional<instant> next_arrival;

 private:
  vitrine::node::features features_{host};
  std::optional<gateway::route_table> routes_;
};

/// The counts of a run that are not zero, such as "succeeded created=2".
std::string outcome_of(const pb::Run& run);

std::vector<std::string> mask_of(const pb::ProductView& view, const std::string& feed);

std::vector<std::string> issues_of(const pb::ProductView& view);

/// A primary feed of eligible products, each a "Mug" at 9.50 EUR.
std::string mugs(const std::vector<std::string>& ids);

}  // namespace vitrine::test
