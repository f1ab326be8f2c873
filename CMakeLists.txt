cmake_minimum_required(VERSION 3.25)
project(vitrine LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

option(VITRINE_TESTS "Build the tests and benchmarks" ON)
set(VITRINE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

add_compile_options(-Wall -Wextra -Werror -Wno-missing-field-initializers)
if(VITRINE_SANITIZE)
  add_compile_options(-fsanitize=${VITRINE_SANITIZE} -g1 -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${VITRINE_SANITIZE})
endif()

include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_subdirectory(messages)
add_subdirectory(config)
add_subdirectory(cluster)
add_subdirectory(actors)
add_subdirectory(node)

if(VITRINE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
