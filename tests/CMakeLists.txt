find_package(GTest REQUIRED)
include(GoogleTest)

add_subdirectory(app/io)
add_subdirectory(render)
if(PIXELRACE_APP)
  add_subdirectory(app)
  add_subdirectory(cuda/kernels/own_kernel)
  add_subdirectory(app/ui)
  add_test(NAME Package.InstallsAndRunsWithoutTheCheckout
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  set_tests_properties(Package.InstallsAndRunsWithoutTheCheckout PROPERTIES LABELS package)
endif()
