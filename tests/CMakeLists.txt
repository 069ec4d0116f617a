find_package(GTest REQUIRED)

add_subdirectory(bench)
add_subdirectory(fuzz)
add_subdirectory(simulation)
add_subdirectory(unit)
