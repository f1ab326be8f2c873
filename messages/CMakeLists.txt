file(GLOB protos CONFIGURE_DEPENDS *.proto)
vitrine_compile_protos(generated ${protos})

vitrine_library(messages PUBLIC protobuf::libprotobuf fmt::fmt Threads::Threads PRIVATE Boost::json absl::strings absl::time)
target_sources(vitrine_messages PRIVATE ${generated})
