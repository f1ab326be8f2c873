vitrine_test(gateway vitrine_gateway OpenSSL::SSL absl::strings spdlog::spdlog)
