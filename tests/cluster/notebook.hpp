#pragma once

#include "tests/cluster/notebook.pb.h"
#include "tests/support/simulated_node.hpp"

namespace vitrine::test {

using notebook_kind = cluster::kind<Notebook, NotebookCommand, NotebookReply>;

constexpr notebook_kind notebook{"notebook", cluster::table{'N'}};
/// A notebook whose key is a user's id.
constexpr notebook_kind person{"person", cluster::table{'U'}};
/// A notebook on the control shard, with the empty key.
constexpr notebook_kind rate{"rate", cluster::table{'R'}, /*control=*/true};

/// Its rows quote the entity's key.
constexpr cluster::table by_key_table{'k'};
constexpr cluster::table impersonal_table{'i'};

/// The first `crashes` commands that ask for a crash get one.
std::vector<cluster::kind_definition> notebook_kinds(int crashes = INT_MAX);

/// A node of notebooks, which all belong to the owner "shop".
class notebook_node : public simulated_node {
 public:
  explicit notebook_node(std::uint64_t seed = 0, int crashes = INT_MAX)
      : simulated_node(notebook_kinds(crashes), {}, seed) {}

  /// Where an answer will be once it has come.
  using answer = std::shared_ptr<std::optional<result<std::string>>>;

  static pb::Request request(std::string_view key, std::string_view json,
                             const notebook_kind& kind = notebook);

  /// Sends without waiting.
  answer post(pb::Request request);

  result<NotebookReply> tell(std::string_view key, std::string_view json) {
    return send(notebook, "shop", key, json);
  }
  std::int64_t total(std::string_view key) { return state(notebook, "shop", key).total(); }
  std::vector<std::string> notes(std::string_view key);

  /// `count` keys that live on one shard.
  std::vector<std::string> neighbours(std::size_t count);

  double counter(const std::string& name) { return services().metrics.counter(name, "").Value(); }
  double live_entities() { return services().metrics.gauge("vitrine_entities_live", "").Value(); }

  cluster::pinned_blob store_blob(std::string_view bytes);
};

/// The bytes of every file below `folder`, by path.
std::map<std::string, std::string> files_below(const std::filesystem::path& folder);

/// Runs a test in the order that tasks were posted, and in three shuffled orders.
class seeded : public testing::TestWithParam<std::uint64_t> {};
inline auto seeds() {
  return testing::Values(0, 1, 2, 3);
}

}  // namespace vitrine::test
