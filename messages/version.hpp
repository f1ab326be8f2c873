#pragma once

namespace vitrine {

constexpr const char* program_version = "0.1.0";

}  // namespace vitrine
