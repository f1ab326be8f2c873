vitrine_library(gateway PUBLIC vitrine_config vitrine_runtime
                PRIVATE Boost::headers OpenSSL::SSL PkgConfig::libxxhash absl::cleanup absl::strings absl::time
                        spdlog::spdlog)
