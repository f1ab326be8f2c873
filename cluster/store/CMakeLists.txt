vitrine_library(store PUBLIC vitrine_platform
                PRIVATE PkgConfig::rocksdb PkgConfig::libxxhash OpenSSL::Crypto absl::strings spdlog::spdlog)
