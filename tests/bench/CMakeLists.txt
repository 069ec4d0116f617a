find_package(benchmark REQUIRED)

add_executable(micro_benchmarks micro.cc)
target_link_libraries(micro_benchmarks PRIVATE exporter benchmark::benchmark_main)

find_package(civetweb REQUIRED)
add_executable(empty_handler empty_handler.cc)
# With the flags of `exporter`, as clang-tidy lends them to the fuzz targets.
target_link_libraries(empty_handler PRIVATE exporter civetweb::civetweb)
