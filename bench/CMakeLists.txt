set(BENCHMARK_ENABLE_TESTING OFF)
inferdiag_require(benchmark benchmark::benchmark_main google/benchmark v1.7.1)

add_executable(inferdiag_bench bench.cc logs.cc rules.cc)
target_link_libraries(inferdiag_bench PRIVATE inferdiag absl::str_format absl::strings benchmark::benchmark_main
                                              nlohmann_json::nlohmann_json)
target_compile_definitions(
  inferdiag_bench PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}" BUILD_DIR="${PROJECT_BINARY_DIR}"
                          PYTHON="${Python_EXECUTABLE}")
set_target_properties(inferdiag_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
add_dependencies(inferdiag_bench inferdiag_cli)
