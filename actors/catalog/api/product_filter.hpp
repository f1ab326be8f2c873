#pragma once

#include "actors/catalog/reader.hpp"
#include "actors/gateway/call.hpp"

namespace vitrine::catalog {

/// Which products a listing or an export takes, from its query. Every condition given must hold.
class product_filter {
 public:
  /// The query parameters that it reads.
  static std::vector<std::string> parameters();

  static result<product_filter> read(const gateway::call& call, const catalog_reader& reader,
                                     std::optional<bool> eligible_by_default = std::nullopt);

  bool admits(const product_walk& product) const;

 private:
  std::optional<bool> eligible_;
  std::optional<std::uint32_t> feed_id_;
  std::optional<std::string> brand_;
  std::optional<std::string> category_;
  std::optional<std::string> availability_;
  std::optional<std::string> item_group_id_;
  std::optional<std::string> issue_;
};

}  // namespace vitrine::catalog
