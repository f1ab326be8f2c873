add_library(vitrine_test_files STATIC files.cpp)
target_link_libraries(vitrine_test_files PUBLIC vitrine_messages GTest::gtest)
target_compile_definitions(vitrine_test_files PRIVATE VITRINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_library(vitrine_simulation STATIC faulty_disk.cpp simulation.cpp)
target_link_libraries(vitrine_simulation PUBLIC vitrine_platform)
target_precompile_headers(vitrine_simulation REUSE_FROM vitrine_headers)
