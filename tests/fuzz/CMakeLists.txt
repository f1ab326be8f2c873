option(VITRINE_FUZZ "Build the libFuzzer targets, with Clang" OFF)
if(NOT VITRINE_FUZZ)
  return()
endif()

# An instrumented copy of the readers, so that nothing else has to be built with sanitizers.
get_target_property(sources vitrine_feed_formats SOURCES)
get_target_property(libraries vitrine_feed_formats LINK_LIBRARIES)
list(REMOVE_ITEM libraries vitrine_messages)
add_library(fuzzed_feed_formats STATIC ${sources})
set_target_properties(fuzzed_feed_formats PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_link_libraries(fuzzed_feed_formats PUBLIC ${libraries} fmt::fmt)
target_compile_options(fuzzed_feed_formats PUBLIC -O1 -g1 -fsanitize=fuzzer,address,undefined
                                                  -fno-sanitize-recover=all -D_GLIBCXX_ASSERTIONS)
target_link_options(fuzzed_feed_formats PUBLIC -fsanitize=fuzzer,address,undefined)

foreach(name IN ITEMS delimited file json worksheet xml)
  add_executable(fuzz_${name} feed_fuzzer.cpp)
  target_compile_definitions(fuzz_${name} PRIVATE VITRINE_FUZZ_TARGET=${name})
  target_link_libraries(fuzz_${name} PRIVATE fuzzed_feed_formats)
endforeach()
