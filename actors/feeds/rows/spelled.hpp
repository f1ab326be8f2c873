#pragma once

#include <string>
#include <string_view>

#include "actors/feeds/rows/schema.hpp"
#include "actors/feeds/rows/wire.hpp"

namespace vitrine::feeds {

/// A serialised value, other than a structure, as a feed would write it, in a spelling that needs no
/// settings. Text is returned as it is, and anything else is made in `scratch`.
std::string_view spell_value(const field_spec& spec, const wire::field& value, std::string& scratch);

}  // namespace vitrine::feeds
