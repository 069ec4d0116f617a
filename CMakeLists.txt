cmake_minimum_required(VERSION 3.25)
project(
  heartwatch
  VERSION 0.3.0
  DESCRIPTION "Prometheus-native heartbeat exporter with an embedded alert evaluator"
  LANGUAGES C CXX)

option(HEARTWATCH_TESTS "Build the tests and benchmarks" OFF)
option(HEARTWATCH_WERROR "Treat warnings as errors" OFF)
set(HEARTWATCH_SANITIZE "" CACHE STRING "Value for -fsanitize=, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Wconversion $<$<BOOL:${HEARTWATCH_WERROR}>:-Werror>)
add_compile_options(-fstack-protector-strong)
add_compile_definitions(HEARTWATCH_VERSION="${PROJECT_VERSION}")
add_link_options(LINKER:--as-needed)
if(HEARTWATCH_SANITIZE)
  add_compile_options(-fsanitize=${HEARTWATCH_SANITIZE} -fno-sanitize-recover=all)
  add_link_options(-fsanitize=${HEARTWATCH_SANITIZE})
endif()

# Compiles each directory of a target as one unit. The libraries' headers cost far more than our own
# code, so this makes building and linting several times quicker. Names that are local to a file
# must therefore be unique within its directory.
function(compile_by_directory target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH directory)
    cmake_path(GET directory FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP "${group}")
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(absl REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(simdjson REQUIRED)

add_subdirectory(evaluator)
add_subdirectory(exporter)
add_subdirectory(deploy)
if(HEARTWATCH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
