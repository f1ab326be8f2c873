vitrine_library(store PUBLIC vitrine_platform
                PRIVATE PkgConfig::rocksdb PkgConfig::libxxhash OpenSSL::Crypto absl::strings spdlog::spdlog)
set_source_files_properties(data_folder.cpp PROPERTIES COMPILE_DEFINITIONS VITRINE_VERSION="${PROJECT_VERSION}")
