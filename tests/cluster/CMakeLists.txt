vitrine_compile_protos(generated ${CMAKE_CURRENT_SOURCE_DIR}/notebook.proto)
vitrine_test(cluster vitrine_replay_fixture)
target_sources(cluster_test PRIVATE ${generated})
