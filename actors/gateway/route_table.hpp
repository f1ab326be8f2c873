#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "actors/gateway/route.hpp"

namespace vitrine::gateway {

struct route_match {
  /// Null if no route has this method and path.
  const route* found = nullptr;
  named_values path{};
  /// When none was found, the methods that the path does have, as an Allow header.
  std::string allow{};
};

/// Finds the route for a request. It never changes, so any thread may use it.
class route_table {
 public:
  /// Refuses a route that is incomplete, or that has the method and shape of another.
  static result<route_table> make(std::vector<route> routes);

  /// The path is split before it is decoded, so %2F stays within its segment. Dot segments are ordinary ones.
  result<route_match> match(std::string_view method, std::string_view target) const;

 private:
  struct entry {
    route served;
    std::vector<std::string> segments;
  };

  /// Literal segments sort before parameters.
  std::vector<entry> entries_;
};

/// The decoded query of `target`. Parameters that `served` does not take are refused by name.
result<named_values> parse_query(std::string_view target, const route& served);

}  // namespace vitrine::gateway
