#include "actors/catalog/merge/field_set.hpp"

#include "actors/catalog/values/fields.hpp"
#include "messages/product.pb.h"

namespace vitrine::catalog {

void path_set::add(std::string_view path) {
  if (path.starts_with(attribute_prefix))
    attributes_.emplace(path.substr(attribute_prefix.size()));
  else if (const int number = field_number(path); number != 0)
    fields_.add(number);
}

bool path_set::covers(std::string_view path) const {
  if (path.starts_with(attribute_prefix))
    return covers(pb::Product::kAttributesFieldNumber, path.substr(attribute_prefix.size()));
  return fields_.has(field_number(path));
}

}  // namespace vitrine::catalog
