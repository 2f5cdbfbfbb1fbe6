include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

if(SKBUILD)
  set(data inferdiag)
  set(notices ${SKBUILD_METADATA_DIR}/licenses)
  install(TARGETS inferdiag_python DESTINATION inferdiag)
  install(TARGETS inferdiag_cli DESTINATION ${SKBUILD_SCRIPTS_DIR})
  install(TARGETS inferdiag LIBRARY DESTINATION inferdiag/lib NAMELINK_SKIP) # A wheel cannot hold links.
  install(DIRECTORY include DESTINATION inferdiag)
else()
  set(data ${CMAKE_INSTALL_DATADIR}/inferdiag)
  set(notices ${CMAKE_INSTALL_DOCDIR})
  if(INFERDIAG_SHARED_PROGRAM AND NOT INFERDIAG_STATIC_PROGRAM)
    file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(inferdiag_cli PROPERTIES INSTALL_RPATH $ORIGIN/${bin_to_lib})
  endif()
  install(TARGETS inferdiag_cli)
  install(TARGETS inferdiag EXPORT inferdiag INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
  install(DIRECTORY include/inferdiag TYPE INCLUDE)
  install(FILES LICENSE NOTICE DESTINATION ${notices})

  set(package ${CMAKE_INSTALL_LIBDIR}/cmake/inferdiag)
  install(EXPORT inferdiag NAMESPACE inferdiag:: FILE inferdiagConfig.cmake DESTINATION ${package})
  write_basic_package_version_file(inferdiagConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
  install(FILES ${PROJECT_BINARY_DIR}/inferdiagConfigVersion.cmake DESTINATION ${package})

  # Relative, so that the installed tree can be moved.
  file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
  configure_file(cmake/inferdiag.pc.in inferdiag.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/inferdiag.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
endif()
install(DIRECTORY schemas DESTINATION ${data} FILES_MATCHING PATTERN *.json)

# What was built from source is inside our binaries, so its licence goes with them.
get_property(bundled GLOBAL PROPERTY inferdiag_bundled)
foreach(name ${bundled})
  FetchContent_GetProperties(${name} SOURCE_DIR source)
  file(GLOB licence LIST_DIRECTORIES false ${source}/LICENSE* ${source}/COPYING)
  if(NOT licence)
    set(licence ${source}/README) # zlib's is there.
  endif()
  install(FILES ${licence} DESTINATION ${notices}/${name})
endforeach()
