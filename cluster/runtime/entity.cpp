#include "cluster/runtime/entity.hpp"

#include <stdexcept>

namespace vitrine::cluster {

kind_registry::kind_registry(std::vector<kind_definition> kinds) : kinds_(std::move(kinds)) {
  for (const auto& kind : kinds_)
    if (find(kind.name) != &kind || find(kind.states) != &kind)
      throw std::logic_error("The entity kind " + kind.name + " shares its name or table with another");
}

const kind_definition* kind_registry::find(std::string_view name) const {
  const auto found = std::ranges::find(kinds_, name, &kind_definition::name);
  return found == kinds_.end() ? nullptr : &*found;
}

const kind_definition* kind_registry::find(table states) const {
  const auto found = std::ranges::find(kinds_, states, &kind_definition::states);
  return found == kinds_.end() ? nullptr : &*found;
}

}  // namespace vitrine::cluster
