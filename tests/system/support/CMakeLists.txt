vitrine_library(node_process PUBLIC vitrine_test_files PRIVATE Boost::json CURL::libcurl)
target_compile_definitions(vitrine_node_process PRIVATE VITRINE_PROGRAM="$<TARGET_FILE:vitrine>")
add_dependencies(vitrine_node_process vitrine)
