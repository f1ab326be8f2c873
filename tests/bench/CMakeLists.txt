add_executable(make_feed make_feed.cpp sample_shop.cpp)
target_link_libraries(make_feed PRIVATE absl::flags absl::flags_parse absl::strings fmt::fmt LibArchive::LibArchive)
