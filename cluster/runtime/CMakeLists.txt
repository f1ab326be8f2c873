vitrine_library(runtime PUBLIC vitrine_routing vitrine_store PRIVATE ${CAF_CORE} absl::flat_hash_map spdlog::spdlog)
