add_executable(render_tests
  allocation_test.cpp camera_test.cpp exactness_test.cpp five_threads_test.cpp geometry_test.cpp
  layering_test.cpp look_test.cpp oracle.cpp pixel_kernels_test.cpp race_lab_test.cpp support.cpp)
target_link_libraries(render_tests PRIVATE pixelrace_render GTest::gtest_main)
set_source_files_properties(layering_test.cpp PROPERTIES
  COMPILE_DEFINITIONS PIXELRACE_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}/../..")
if(PIXELRACE_HAS_CUDA)
  target_sources(render_tests PRIVATE rounding_test.cu)
  target_link_libraries(render_tests PRIVATE CUDA::cudart_static)
endif()
gtest_discover_tests(render_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS render)
