# Each library is the installed one where there is one, and otherwise a pinned source release, linked statically.
include(FetchContent)
option(INFERDIAG_SYSTEM_LIBRARIES "Use installed libraries where they are present" ON)
set(INFERDIAG_SOURCES "" CACHE PATH "For a host that cannot download: a folder of source trees, by the names below")

set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
set(CMAKE_POLICY_VERSION_MINIMUM 3.5)
set(BUILD_SHARED_LIBS OFF)
set(ABSL_PROPAGATE_CXX_STD ON)
set(RE2_BUILD_TESTING OFF)
set(SIMDJSON_DEVELOPER_MODE OFF)
set(YAML_CPP_BUILD_TESTS OFF)
set(YAML_CPP_BUILD_TOOLS OFF)

# Only downloads, and sets `fetched`: were FetchContent to add the project, it would be installed with ours.
macro(inferdiag_fetch name repository tag)
  if(INFERDIAG_SOURCES)
    string(TOUPPER ${name} upper_name)
    set(FETCHCONTENT_SOURCE_DIR_${upper_name} ${INFERDIAG_SOURCES}/${name})
  endif()
  FetchContent_Declare(${name} GIT_REPOSITORY https://github.com/${repository}.git GIT_TAG ${tag} GIT_SHALLOW ON
                       GIT_SUBMODULES "" SOURCE_SUBDIR added-below)
  FetchContent_MakeAvailable(${name})
  string(TOLOWER ${name} lower_name)
  set(fetched ${${lower_name}_SOURCE_DIR})
  if(CMAKE_CURRENT_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR) # And so not only for the tests or the benchmark.
    set_property(GLOBAL APPEND PROPERTY inferdiag_bundled ${name})
  endif()
endmacro()

function(inferdiag_require name target repository tag)
  if(INFERDIAG_SYSTEM_LIBRARIES AND NOT TARGET ${target})
    find_package(${name} CONFIG QUIET)
  endif()
  if(TARGET ${target})
    return()
  endif()
  inferdiag_fetch(${name} ${repository} ${tag})
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.25)
    set(no_warnings SYSTEM)
  endif()
  add_subdirectory(${fetched} ${PROJECT_BINARY_DIR}/_deps/${name}-build EXCLUDE_FROM_ALL ${no_warnings})
endfunction()

find_package(Threads REQUIRED)

# zlib's own build writes into its source tree, and needs files that Debian leaves out.
if(INFERDIAG_SYSTEM_LIBRARIES AND NOT TARGET ZLIB::ZLIB)
  find_package(ZLIB QUIET)
endif()
if(NOT TARGET ZLIB::ZLIB)
  inferdiag_fetch(zlib madler/zlib v1.2.13)
  set(zlib_sources adler32.c crc32.c deflate.c inffast.c inflate.c inftrees.c trees.c zutil.c)
  list(TRANSFORM zlib_sources PREPEND ${fetched}/)
  add_library(inferdiag_zlib STATIC ${zlib_sources})
  target_include_directories(inferdiag_zlib SYSTEM INTERFACE ${fetched})
  add_library(ZLIB::ZLIB ALIAS inferdiag_zlib)
endif()

# Debian's RE2 has only a pkg-config file. That names the shared library; libre2.a is not position-independent.
find_package(PkgConfig QUIET)
if(INFERDIAG_SYSTEM_LIBRARIES AND PkgConfig_FOUND AND NOT TARGET re2::re2)
  pkg_check_modules(RE2 QUIET IMPORTED_TARGET re2)
  if(RE2_FOUND)
    add_library(re2::re2 ALIAS PkgConfig::RE2)
  endif()
endif()

inferdiag_require(absl absl::strings abseil/abseil-cpp 20220623.1)
inferdiag_require(re2 re2::re2 google/re2 2022-06-01)
inferdiag_require(simdjson simdjson::simdjson simdjson/simdjson v3.0.1)
inferdiag_require(nlohmann_json nlohmann_json::nlohmann_json nlohmann/json v3.11.2)
inferdiag_require(CLI11 CLI11::CLI11 CLIUtils/CLI11 v2.1.2)

# An installed 0.7 has its target under the bare name only.
if(INFERDIAG_SYSTEM_LIBRARIES AND NOT TARGET yaml-cpp)
  find_package(yaml-cpp CONFIG QUIET)
endif()
if(TARGET yaml-cpp AND NOT TARGET yaml-cpp::yaml-cpp)
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()
inferdiag_require(yaml-cpp yaml-cpp::yaml-cpp jbeder/yaml-cpp yaml-cpp-0.7.0)

# Header-only, and its CMake target has changed its name between releases.
if(INFERDIAG_SYSTEM_LIBRARIES)
  find_path(UTFCPP_INCLUDE_DIR utf8/unchecked.h PATH_SUFFIXES utf8cpp)
endif()
if(NOT UTFCPP_INCLUDE_DIR)
  inferdiag_fetch(utfcpp nemtrif/utfcpp v3.2.3)
  set(UTFCPP_INCLUDE_DIR ${fetched}/source)
endif()

include(${CMAKE_CURRENT_LIST_DIR}/LibArchive.cmake)
