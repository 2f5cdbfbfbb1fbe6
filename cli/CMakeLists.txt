add_executable(
  inferdiag_cli
  commands.cc
  console.cc
  descriptor.cc
  follow.cc
  main.cc
  progress_line.cc
  signals.cc
  watch.cc
  supervisor/analyst.cc
  supervisor/channel.cc
  supervisor/child.cc
  supervisor/oom_counter.cc
  supervisor/supervisor.cc)
target_include_directories(inferdiag_cli PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(inferdiag_cli PRIVATE inferdiag CLI11::CLI11)
set_target_properties(inferdiag_cli PROPERTIES OUTPUT_NAME inferdiag BUILD_RPATH_USE_ORIGIN ON)
