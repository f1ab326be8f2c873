find_package(GTest REQUIRED)
find_library(RAPIDCHECK rapidcheck REQUIRED)
include(GoogleTest)

vitrine_precompile(vitrine_test_headers ${VITRINE_COMMON_HEADERS} <gmock/gmock.h> <gtest/gtest.h>
                   <rapidcheck.h>)
target_compile_options(vitrine_test_headers PRIVATE -O0)

file(GLOB_RECURSE lists CONFIGURE_DEPENDS */CMakeLists.txt)
list(REMOVE_ITEM lists ${CMAKE_CURRENT_LIST_FILE})
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
