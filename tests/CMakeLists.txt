set(INSTALL_GTEST OFF)
inferdiag_require(GTest GTest::gmock_main google/googletest release-1.12.1)
include(GoogleTest)

# The parts of lib/ that are best tested from inside.
file(GLOB core_tests CONFIGURE_DEPENDS core/*.cc)
add_executable(core_test ${core_tests})
target_link_libraries(core_test PRIVATE inferdiag_core ZLIB::ZLIB GTest::gmock_main)

# The rest, as a user of the shared library sees it.
file(GLOB api_tests CONFIGURE_DEPENDS api/*.cc)
add_executable(api_test ${api_tests})
target_link_libraries(api_test PRIVATE inferdiag nlohmann_json::nlohmann_json Threads::Threads GTest::gmock_main)

add_executable(c_test api/c_test.c)
target_link_libraries(c_test PRIVATE inferdiag)

set_target_properties(core_test api_test c_test PROPERTIES C_STANDARD 99 RUNTIME_OUTPUT_DIRECTORY
                                                                         ${CMAKE_CURRENT_BINARY_DIR})
gtest_discover_tests(core_test DISCOVERY_TIMEOUT 60)
gtest_discover_tests(api_test DISCOVERY_TIMEOUT 60)
add_test(NAME CAbi COMMAND c_test)
