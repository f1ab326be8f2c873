vitrine_library(node PUBLIC vitrine_feed_api PRIVATE spdlog::spdlog)
add_subdirectory(cli)
