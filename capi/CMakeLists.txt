add_library(inferdiag SHARED boundary.cc catalog.cc parser.cc questions.cc report.cc scanner.cc triager.cc)
add_library(inferdiag::inferdiag ALIAS inferdiag)
target_include_directories(inferdiag PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(inferdiag PRIVATE INFERDIAG_VERSION="${PROJECT_VERSION}")
target_link_libraries(inferdiag PRIVATE inferdiag_core)

set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(inferdiag PRIVATE LINKER:--version-script=${exports} LINKER:--as-needed)
# The ABI only grows, so the SONAME never changes.
set_target_properties(inferdiag PROPERTIES SOVERSION 1 LINK_DEPENDS ${exports})
