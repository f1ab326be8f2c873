vitrine_library(config PUBLIC vitrine_messages PRIVATE PkgConfig::tomlplusplus absl::strings)
