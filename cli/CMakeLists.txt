add_executable(
  inferdiag_cli
  commands.cc
  completion.cc
  console.cc
  descriptor.cc
  follow.cc
  main.cc
  progress_line.cc
  signal_witness.cc
  signals.cc
  spelling.cc
  watch.cc
  supervisor/analyst.cc
  supervisor/backlog.cc
  supervisor/channel.cc
  supervisor/child.cc
  supervisor/oom_counter.cc
  supervisor/saved_file.cc
  supervisor/supervisor.cc)
target_include_directories(inferdiag_cli PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(inferdiag_cli PRIVATE CLI11::CLI11)
# pip decides how far a wheel's programs lie from its package, so no relative path leads to the library.
if(INFERDIAG_STATIC_PROGRAM OR SKBUILD)
  target_link_libraries(inferdiag_cli PRIVATE inferdiag_capi)
  target_link_options(inferdiag_cli PRIVATE LINKER:--gc-sections $<$<BOOL:${INFERDIAG_STATIC_PROGRAM}>:-static>)
else()
  target_link_libraries(inferdiag_cli PRIVATE inferdiag)
endif()
set_target_properties(inferdiag_cli PROPERTIES OUTPUT_NAME inferdiag BUILD_RPATH_USE_ORIGIN ON)
