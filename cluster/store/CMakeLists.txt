vitrine_library(store PUBLIC vitrine_platform
                PRIVATE ${ROCKSDB} PkgConfig::libxxhash OpenSSL::Crypto absl::strings spdlog::spdlog)
