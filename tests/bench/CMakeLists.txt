find_package(benchmark REQUIRED)

add_executable(micro_benchmarks micro.cc)
target_link_libraries(micro_benchmarks PRIVATE exporter benchmark::benchmark_main)
