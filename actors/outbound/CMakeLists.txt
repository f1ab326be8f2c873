vitrine_library(outbound PUBLIC vitrine_messages PRIVATE CURL::libcurl OpenSSL::Crypto absl::strings)
