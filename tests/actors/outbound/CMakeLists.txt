vitrine_test(outbound vitrine_outbound vitrine_file_server ${re2_LIBRARIES} ZLIB::ZLIB)
