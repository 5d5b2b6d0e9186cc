list_sources(sources EXCEPT "^io/|^ui/")
add_executable(app_tests ${sources})
target_link_libraries(app_tests PRIVATE pixelrace_app GTest::gtest_main)
target_compile_definitions(app_tests PRIVATE
  PIXELRACE_PROGRAM="$<TARGET_FILE:pixelrace>" PIXELRACE_FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
add_dependencies(app_tests pixelrace)
gtest_discover_tests(app_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS app)
