file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(vitrine ${sources})
target_link_libraries(vitrine PRIVATE vitrine_node vitrine_config vitrine_replay absl::strings CURL::libcurl ICU::uc spdlog::spdlog)
target_precompile_headers(vitrine REUSE_FROM vitrine_headers)
# As the precompiled header was.
target_compile_options(vitrine PRIVATE -fPIC)
set_target_properties(vitrine PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
# Sanitizers bring their own allocator.
if(NOT VITRINE_SANITIZE)
  target_link_libraries(vitrine PRIVATE ${JEMALLOC})
endif()
