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
  add_library(emulated_kernels OBJECT ${kernels})
  target_link_libraries(emulated_kernels PUBLIC pixelrace_cuda CUDA::cudart_static)
  add_executable(emulated_render_tests frame/pixel_kernels_test.cpp frame/geometry_test.cpp oracle.cpp support.cpp)
  target_link_libraries(emulated_render_tests PRIVATE emulated_kernels pixelrace_render test_main)
  add_executable(emulated_pixelrace ${PROJECT_SOURCE_DIR}/app/cli/main.cpp)
  target_link_libraries(emulated_pixelrace PRIVATE emulated_kernels pixelrace_app)
  set(under_run ${PROJECT_BINARY_DIR}/pixelrace run --)
  foreach(target IN ITEMS emulated_kernels emulated_render_tests emulated_pixelrace)
    set_target_properties(${target} PROPERTIES CUDA_COMPILER_LAUNCHER "${under_run}" CXX_LINKER_LAUNCHER "${under_run}"
                          CUDA_ARCHITECTURES 75-virtual EXPORT_COMPILE_COMMANDS OFF)
    add_dependencies(${target} pixelrace)
  endforeach()
endif()
