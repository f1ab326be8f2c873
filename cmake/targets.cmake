# Makes the sources of the current folder the library `vitrine_<name>`. A folder may use only the
# libraries it names, so the linker keeps includes pointing one way.
function(vitrine_library name)
  cmake_parse_arguments(ARG "" "" "PUBLIC;PRIVATE" ${ARGN})
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_library(vitrine_${name} STATIC ${sources})
  target_link_libraries(vitrine_${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
  target_precompile_headers(vitrine_${name} REUSE_FROM vitrine_headers)
endfunction()

# Makes the `*_test.cpp` files of the current folder the program `<name>_test`.
function(vitrine_test name)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  add_executable(${name}_test ${sources})
  target_link_libraries(${name}_test PRIVATE ${ARGN} vitrine_test_files GTest::gmock GTest::gtest_main
                                             ${RAPIDCHECK})
  target_precompile_headers(${name}_test REUSE_FROM vitrine_test_headers)
  # Tests spend their time in the libraries, and compile faster unoptimised. The other two flags let a program
  # share the precompiled header, which is built as a library's and before GoogleTest's own definitions.
  target_compile_options(${name}_test PRIVATE -O0 -fPIC -Wno-macro-redefined)
  gtest_discover_tests(${name}_test DISCOVERY_MODE PRE_TEST
                       PROPERTIES TIMEOUT 180 ENVIRONMENT RC_PARAMS=seed=1)
endfunction()

# A target that only compiles `ARGN` once, for others to reuse.
function(vitrine_precompile name)
  file(CONFIGURE OUTPUT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${CMAKE_CURRENT_BINARY_DIR}/${name}.cpp)
  target_precompile_headers(${name} PRIVATE ${ARGN})
endfunction()

include_directories(${PROJECT_SOURCE_DIR})
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/generated)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_definitions(FMT_SHARED)
# Without a timestamp in the precompiled header, ccache can reuse what was built on it.
add_compile_options("$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")

set(VITRINE_COMMON_HEADERS
    <algorithm> <chrono> <filesystem> <functional> <map> <memory> <mutex> <optional> <span> <string>
    <vector> <fmt/format.h> <tl/expected.hpp> <google/protobuf/message.h> <google/protobuf/map_field_inl.h>
    <google/protobuf/map_entry.h> <google/protobuf/descriptor.pb.h>)
vitrine_precompile(vitrine_headers ${VITRINE_COMMON_HEADERS})

# Runs protoc on `ARGN` and lists the C++ files it writes in `out`.
function(vitrine_compile_protos out)
  foreach(proto IN LISTS ARGN)
    file(RELATIVE_PATH relative ${PROJECT_SOURCE_DIR} ${proto})
    string(REGEX REPLACE "\\.proto$" "" stem ${PROJECT_BINARY_DIR}/generated/${relative})
    add_custom_command(OUTPUT ${stem}.pb.cc ${stem}.pb.h
                       COMMAND protobuf::protoc -I ${PROJECT_SOURCE_DIR}
                               --cpp_out ${PROJECT_BINARY_DIR}/generated ${proto}
                       DEPENDS ${proto} COMMENT "Compiling ${relative}")
    list(APPEND sources ${stem}.pb.cc)
  endforeach()
  set(${out} ${sources} PARENT_SCOPE)
endfunction()
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated)
