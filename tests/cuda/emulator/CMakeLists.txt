add_executable(device_tests device/device_test.cpp)
target_link_libraries(device_tests PRIVATE pixelrace_emulator GTest::gtest_main)
gtest_discover_tests(device_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS emulator)

# These launch their kernels through the tasks.
list_sources(sources EXCEPT "/fuzz/|^device/")
add_executable(emulator_tests ${sources})
target_link_libraries(emulator_tests PRIVATE pixelrace_render test_main)
if(PIXELRACE_HAS_CUDA)
  target_sources(emulator_tests PRIVATE ../device/corpus_on_the_gpu_test.cpp)
  target_link_libraries(emulator_tests PRIVATE CUDA::cudart_static)
endif()
target_compile_definitions(emulator_tests PRIVATE PIXELRACE_CORPUS="${PROJECT_SOURCE_DIR}/tests/corpus")
gtest_discover_tests(emulator_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS emulator)
