find_package(CLI11 REQUIRED)
find_package(civetweb REQUIRED)
find_package(CURL REQUIRED)
find_package(prometheus-cpp REQUIRED)
find_package(Snappy REQUIRED)
find_package(spdlog REQUIRED)
find_package(ZLIB REQUIRED)
pkg_check_modules(systemd REQUIRED IMPORTED_TARGET GLOBAL libsystemd)

file(GLOB assets CONFIGURE_DEPENDS web/static/*)
add_custom_command(
  OUTPUT assets.cc
  COMMAND ${CMAKE_COMMAND} -DDIRECTORY=${CMAKE_CURRENT_SOURCE_DIR}/web/static -DOUTPUT=assets.cc -P
          ${CMAKE_CURRENT_SOURCE_DIR}/web/embed.cmake
  DEPENDS ${assets} web/embed.cmake
  VERBATIM)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "/cli/main\\.cc$")
add_library(exporter STATIC ${sources})
compile_by_directory(exporter)
target_sources(exporter PRIVATE assets.cc)
target_link_libraries(
  exporter
  PUBLIC evaluator prometheus-cpp::core
  PRIVATE civetweb::civetweb CURL::libcurl PkgConfig::systemd Snappy::snappy spdlog::spdlog ZLIB::ZLIB)

add_executable(heartwatch cli/main.cc)
target_link_libraries(heartwatch PRIVATE exporter CLI11::CLI11)
set_target_properties(heartwatch PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# The program describes itself, so what is installed cannot fall behind its commands.
add_custom_command(
  TARGET heartwatch
  POST_BUILD
  COMMAND heartwatch manual > heartwatch.1
  COMMAND gzip --force --no-name --best heartwatch.1
  COMMAND heartwatch completion bash > heartwatch.bash
  COMMAND heartwatch completion zsh > _heartwatch
  VERBATIM)
