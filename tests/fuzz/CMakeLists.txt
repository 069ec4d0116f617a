option(HEARTWATCH_FUZZ "Build the libFuzzer targets, which need Clang" OFF)
if(NOT HEARTWATCH_FUZZ OR NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  return()
endif()

# Coverage of the product is what guides the fuzzers.
target_compile_options(evaluator PRIVATE -fsanitize=fuzzer-no-link)
target_compile_options(exporter PRIVATE -fsanitize=fuzzer-no-link)

add_custom_target(fuzzers)
file(GLOB sources CONFIGURE_DEPENDS *_fuzzer.cc)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM fuzzer)
  add_executable(${fuzzer} ${source})
  target_compile_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
  target_link_libraries(${fuzzer} PRIVATE exporter)
  add_dependencies(fuzzers ${fuzzer})
endforeach()

target_link_options(config_fuzzer PRIVATE LINKER:--wrap=open,--wrap=stat)
