vitrine_library(node PUBLIC vitrine_feed_api PRIVATE spdlog::spdlog)
if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/cli/CMakeLists.txt)
  add_subdirectory(cli)
endif()
