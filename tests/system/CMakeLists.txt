vitrine_test(system vitrine_node_process vitrine_file_server ZLIB::ZLIB)
