add_library(vitrine_test_files STATIC files.cpp)
target_link_libraries(vitrine_test_files PUBLIC vitrine_messages GTest::gtest)
target_compile_definitions(vitrine_test_files PRIVATE VITRINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
