# Somebody's project that has the checkout inside it.
cmake_minimum_required(VERSION 3.22)
project(parent LANGUAGES C CXX)
enable_testing()

cmake_path(SET checkout NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../../../)
add_subdirectory(${checkout} inferdiag)

add_executable(parent ${checkout}examples/diagnose.c)
target_link_libraries(parent PRIVATE inferdiag::inferdiag)
