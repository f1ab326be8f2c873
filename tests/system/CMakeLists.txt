vitrine_test(system vitrine_node_process vitrine_file_server)
# As the precompiled header was.
target_compile_options(system_test PRIVATE -fPIC -Wno-macro-redefined)
