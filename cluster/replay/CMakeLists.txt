vitrine_library(replay PUBLIC vitrine_runtime PRIVATE Boost::json PkgConfig::libxxhash absl::strings)
