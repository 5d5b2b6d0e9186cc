list_sources(sources)
add_executable(render_tests ${sources} ../layering_test.cpp)
target_link_libraries(render_tests PRIVATE pixelrace_render test_main)
set_source_files_properties(../layering_test.cpp frame/own_kernel_test.cpp PROPERTIES
  COMPILE_DEFINITIONS PIXELRACE_SOURCE_DIR="${CMAKE_CURRENT_SOURCE_DIR}/../..")
if(PIXELRACE_HAS_CUDA)
  target_sources(render_tests PRIVATE ../cuda/base/rounding_test.cu)
  target_link_libraries(render_tests PRIVATE CUDA::cudart_static)
endif()
target_compile_options(render_tests PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Og>)  # the oracle visits every point
gtest_discover_tests(render_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS render)

# The CUDA back end once more, built by `pixelrace run`, so that its kernels run where there is no card.
if(PIXELRACE_HAS_CUDA AND PIXELRACE_APP AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  file(GLOB_RECURSE kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cuda/device/*.cu)
  add_executable(emulated_render_tests frame/pixel_kernels_test.cpp frame/geometry_test.cpp oracle.cpp support.cpp ${kernels})
  target_link_libraries(emulated_render_tests PRIVATE pixelrace_render test_main CUDA::cudart_static)
  set(under_run ${PROJECT_BINARY_DIR}/pixelrace run --)
  set_target_properties(emulated_render_tests PROPERTIES CUDA_COMPILER_LAUNCHER "${under_run}" CXX_LINKER_LAUNCHER "${under_run}"
                        CUDA_ARCHITECTURES 75-virtual EXPORT_COMPILE_COMMANDS OFF)
  add_dependencies(emulated_render_tests pixelrace)
endif()
