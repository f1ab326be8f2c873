#pragma once

#include "cluster/runtime/entity.hpp"
#include "cluster/store/sealer.hpp"

namespace vitrine::cluster {

/// Replaces user ids with pseudonyms under a random key that dies with this object. Within an owner, one id
/// always gets one pseudonym, chosen so that it hashes to the id's shard: no entity moves, so sequences,
/// outboxes and the order of entries stay true. Rows whose types are unknown here are left out.
class anonymiser {
 public:
  anonymiser(const kind_registry& kinds, std::uint32_t data_shards)
      : kinds_(kinds), data_shards_(data_shards) {}

  status rewrite(pb::Entry& entry) const;

  /// Rewrites a write that holds its whole value. False if it must be left out.
  result<bool> rewrite(pb::Write& write) const;

  /// Whether running an anonymised entry again should write this row just as the entry records it.
  static bool keeps_whole(const kind_registry& kinds, std::string_view row);

 private:
  std::string pseudonym(std::string_view owner, std::string_view id) const;
  /// Replaces text that a client chose, and which may quote an id.
  void scramble(std::string& text) const;

  status rewrite(pb::Command& command) const;
  status rewrite_shard_row(pb::Write& write) const;
  /// Rewrites the entity's address that `row` has from `offset` on.
  void rewrite_address(std::string& row, std::size_t offset) const;
  status rewrite_bytes(std::string_view owner, const google::protobuf::Message& type,
                       std::string& bytes) const;
  status rewrite_fields(std::string_view owner, google::protobuf::Message& message) const;
  status rewrite_field(std::string_view owner, google::protobuf::Message& message,
                       const google::protobuf::FieldDescriptor& field, bool names_user) const;

  const kind_registry& kinds_;
  std::uint32_t data_shards_;
  sealer key_{random_bytes(32)};
};

}  // namespace vitrine::cluster
