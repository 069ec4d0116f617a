find_package(CURL REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(SQLite3 REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(ZLIB REQUIRED)
find_path(PROTOZERO_INCLUDE_DIR protozero/pbf_reader.hpp REQUIRED)
pkg_check_modules(ical REQUIRED IMPORTED_TARGET GLOBAL libical>=3)
pkg_check_modules(icu REQUIRED IMPORTED_TARGET GLOBAL icu-i18n icu-uc)
pkg_check_modules(pq REQUIRED IMPORTED_TARGET GLOBAL libpq>=14)
pkg_check_modules(utf8proc REQUIRED IMPORTED_TARGET GLOBAL libutf8proc)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET GLOBAL libzstd)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_library(evaluator STATIC ${sources})
compile_by_directory(evaluator)
target_include_directories(evaluator PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(evaluator SYSTEM PUBLIC ${PROTOZERO_INCLUDE_DIR})
target_link_libraries(
  evaluator
  PUBLIC absl::btree absl::cleanup absl::flat_hash_map absl::flat_hash_set absl::inlined_vector absl::statusor absl::strings absl::time
         fmt::fmt nlohmann_json::nlohmann_json simdjson::simdjson Threads::Threads
  PRIVATE CURL::libcurl OpenSSL::Crypto PkgConfig::ical PkgConfig::icu PkgConfig::pq
          PkgConfig::utf8proc PkgConfig::zstd SQLite::SQLite3 yaml-cpp ZLIB::ZLIB)
