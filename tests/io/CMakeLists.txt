add_executable(io_tests
  las_test.cpp ply_pcd_test.cpp pictures_test.cpp real_scans_test.cpp round_trip_test.cpp support.cpp
  text_test.cpp)
target_link_libraries(io_tests PRIVATE pixelrace_io GTest::gtest_main JPEG::JPEG ${LZF_LIBRARY})
target_include_directories(io_tests SYSTEM PRIVATE ${LZF_INCLUDE_DIR})
if(PIXELRACE_LAZ_LIBRARY)
  target_sources(io_tests PRIVATE laz_test.cpp)
  target_include_directories(io_tests SYSTEM PRIVATE ${LAZPERF_INCLUDE_DIR})
  target_link_libraries(io_tests PRIVATE ${PIXELRACE_LAZ_LIBRARY})
endif()
gtest_discover_tests(io_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS io)
