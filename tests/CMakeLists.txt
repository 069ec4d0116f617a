find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# Each subdirectory with a CMakeLists.txt builds one kind of test.
file(GLOB lists CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(list IN LISTS lists)
  cmake_path(GET list PARENT_PATH directory)
  add_subdirectory(${directory})
endforeach()
