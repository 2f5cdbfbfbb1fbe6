cmake_minimum_required(VERSION 3.22)
project(inferdiag VERSION 0.1.0 DESCRIPTION "Names the root cause in an LLM engine's log" LANGUAGES C CXX)

option(INFERDIAG_BUILD_PYTHON "Build the Python module" OFF)
option(INFERDIAG_BUILD_TESTS "Build the tests and the examples" OFF)
option(INFERDIAG_UNITY "Compile each folder as one unit, which is several times faster" ON)
option(INFERDIAG_WERROR "Make warnings errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

include(cmake/Dependencies.cmake)

set(CMAKE_UNITY_BUILD ${INFERDIAG_UNITY})
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)

# After the dependencies, which are not ours to warn about. Designated initializers leave out what is default.
add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers $<$<BOOL:${INFERDIAG_WERROR}>:-Werror>)
# At -O3, GCC 12 raises these falsely inside std::string.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
  # And this takes each source of a unity build for a header.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-subobject-linkage>)
endif()

add_subdirectory(lib)
add_subdirectory(capi)
add_subdirectory(cli)
if(INFERDIAG_BUILD_PYTHON)
  add_subdirectory(bindings/python)
endif()
if(INFERDIAG_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(examples)
endif()
