vitrine_compile_protos(generated ${CMAKE_CURRENT_SOURCE_DIR}/sample.proto)
vitrine_test(messages vitrine_messages)
target_sources(messages_test PRIVATE ${generated})
