# Loading shared libraries is a large part of a short run. The system's libarchive alone brings in libxml2 and ICU,
# which we never call. So the program links the static form of each system library that has one.
include(CheckCSourceCompiles)

# Sets `out` to the .a file beside each imported target's or path's .so file. Skips a library that has none.
function(inferdiag_static_forms_of out)
  set(found)
  foreach(library ${ARGN})
    if(library MATCHES "::" AND NOT TARGET ${library})
      continue() # Abseil's releases differ in their parts.
    elseif(TARGET ${library})
      get_target_property(imported ${library} IMPORTED)
      if(NOT imported)
        continue() # It is built from source, and so is static already.
      endif()
      get_target_property(library ${library} LOCATION)
    endif()
    string(REGEX REPLACE "\\.so[.0-9]*$" ".a" static "${library}")
    if(static MATCHES "\\.a$" AND EXISTS "${static}")
      list(APPEND found ${static})
    endif()
  endforeach()
  set(${out} ${found} PARENT_SCOPE)
endfunction()

# Sets `out` to libarchive.a and the libraries that it needs, or to nothing if they cannot be linked.
function(inferdiag_static_libarchive out)
  inferdiag_static_forms_of(libraries LibArchive::LibArchive)
  if(NOT libraries OR NOT PkgConfig_FOUND)
    return()
  endif()
  pkg_check_modules(inferdiag_archive QUIET libarchive)
  list(REMOVE_ITEM inferdiag_archive_STATIC_LIBRARIES archive)
  foreach(name ${inferdiag_archive_STATIC_LIBRARIES})
    # Debian's libarchive-dev does not install the development packages of these, so only lib*.so.1 may exist.
    find_library(inferdiag_${name}_library NAMES ${name} lib${name}.so.1)
    if(name MATCHES "^(bz2|lzma|z)$") # Only libraries that NOTICE lists may become part of the program.
      inferdiag_static_forms_of(static ${inferdiag_${name}_library})
      list(APPEND libraries ${static})
    endif()
    if(inferdiag_${name}_library)
      list(APPEND libraries ${inferdiag_${name}_library})
    endif()
  endforeach()
  set(CMAKE_REQUIRED_QUIET ON)
  set(CMAKE_REQUIRED_INCLUDES ${LibArchive_INCLUDE_DIRS})
  set(CMAKE_REQUIRED_LIBRARIES ${libraries})
  check_c_source_compiles(
    "#include <archive.h>
     int main(void) { return archive_read_support_format_zip(archive_read_new()) + !archive_version_details(); }"
    INFERDIAG_STATIC_LIBARCHIVE_LINKS)
  if(INFERDIAG_STATIC_LIBARCHIVE_LINKS)
    set(${out} ${libraries} PARENT_SCOPE)
  endif()
endfunction()

# The static forms come before the shared ones on the command line, and --as-needed then drops the shared ones.
function(inferdiag_link_static_forms program)
  inferdiag_static_forms_of(
    libraries ${RE2_LINK_LIBRARIES} yaml-cpp::yaml-cpp absl::str_format_internal absl::strings absl::strings_internal
    absl::raw_hash_set absl::hash absl::city absl::low_level_hash absl::int128 absl::civil_time
    absl::throw_delegate absl::raw_logging_internal)
  inferdiag_static_libarchive(archive)
  target_link_libraries(${program} PRIVATE inferdiag_core inferdiag_reader ${libraries} ${archive})
  target_link_options(${program} PRIVATE LINKER:--as-needed)
endfunction()
