cmake_minimum_required(VERSION 3.22)
if(SKBUILD)
  include(packaging/wheel/prepare.cmake)
endif()
project(pixelrace VERSION 1.0.0 LANGUAGES C CXX
        DESCRIPTION "An exact point-cloud viewer and a lesson on GPU races")

option(PIXELRACE_CUDA "Build the CUDA back end if the toolkit is there" ON)
option(PIXELRACE_ALL_GPUS "Make machine code for every kind of card, and not only for this machine's" ON)
option(PIXELRACE_APP "Build the pixelrace program, and not only the library" ON)
option(PIXELRACE_PYTHON "Build the Python module, for Python_EXECUTABLE" OFF)
option(PIXELRACE_TESTS "Build the tests" OFF)
option(PIXELRACE_BY_FOLDER "Compile a folder as one unit, which shortens the first build" ON)
option(PIXELRACE_WERROR "Treat warnings as errors" OFF)
option(PIXELRACE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include(cmake/ccache.cmake)
include(cmake/sources.cmake)
include(third_party/cuda.cmake)
include(third_party/nvrtc.cmake)
include(third_party/dependencies.cmake)

# Contraction is off everywhere: both back ends must round alike, so each fma is spelled out.
# The kernels' line numbers are for profilers, and would be most of a wheel's size.
add_library(pixelrace_options INTERFACE)
target_include_directories(pixelrace_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(pixelrace_options INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-Wall;-Wextra;-Wno-missing-field-initializers;-ffp-contract=off;-fno-math-errno;-fno-trapping-math>"
  "$<$<COMPILE_LANGUAGE:CUDA>:--fmad=false;$<$<NOT:$<BOOL:${SKBUILD}>>:-lineinfo>;-Xcompiler=-Wall,-ffp-contract=off>")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 12)
  # It takes a copy of an empty std::optional for a read of its value.
  target_compile_options(pixelrace_options INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-Wno-maybe-uninitialized>)
endif()
# Clang warns of what GCC 12's library uses within itself.
target_compile_options(pixelrace_options INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,Clang>:-Wno-deprecated-declarations>)
# GCC collects its garbage less often, which takes a seventh off the build.
target_compile_options(pixelrace_options INTERFACE $<$<COMPILE_LANG_AND_ID:CXX,GNU>:--param=ggc-min-heapsize=600000>)
if(PIXELRACE_WERROR)
  target_compile_options(pixelrace_options INTERFACE
    "$<$<COMPILE_LANGUAGE:CXX>:-Werror>" "$<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>")
endif()
if(PIXELRACE_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  target_compile_options(pixelrace_options INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:${sanitizers}>")
  string(APPEND CMAKE_CXX_FLAGS_RELEASE " -O1")
  target_link_options(pixelrace_options INTERFACE ${sanitizers})
endif()

add_library(pixelrace_core STATIC render/core/coordinate_system.cpp render/cloud/point_cloud.cpp)
target_link_libraries(pixelrace_core PUBLIC pixelrace_os glm::glm)

add_subdirectory(cuda)
add_subdirectory(render)
add_subdirectory(app/library)
add_subdirectory(app/io)
add_subdirectory(app/loading)
if(PIXELRACE_APP)
  include(third_party/window.cmake)
  add_subdirectory(render/gl)
  add_subdirectory(app)
endif()
# scripts/test makes this environment. Python itself is not built with the sanitizers.
set(test_python ${PROJECT_SOURCE_DIR}/.deps/python/bin/python)
if(PIXELRACE_TESTS AND PIXELRACE_APP AND NOT PIXELRACE_SANITIZE AND NOT PIXELRACE_PYTHON AND EXISTS ${test_python})
  set(PIXELRACE_PYTHON ON)
  set(Python_EXECUTABLE ${test_python})
endif()
if(PIXELRACE_PYTHON)
  add_subdirectory(app/python)
endif()
if(SKBUILD)
  include(packaging/wheel/install.cmake)
else()
  include(packaging/install.cmake)
endif()

if(PIXELRACE_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
# These are compiled with the same flags, so they can share the headers that all their files parse.
target_precompile_headers(pixelrace_os PRIVATE
  <algorithm> <filesystem> <functional> <map> <mutex> <set> <variant> <fmt/ranges.h> <glm/glm.hpp> <tbb/parallel_for.h>)
foreach(target IN ITEMS pixelrace_emulator pixelrace_render pixelrace_io pixelrace_loading pixelrace_interface)
  target_precompile_headers(${target} REUSE_FROM pixelrace_os)
endforeach()
if(PIXELRACE_BY_FOLDER)
  compile_by_folder(pixelrace_os pixelrace_emulator pixelrace_render pixelrace_io pixelrace_loading pixelrace_interface pixelrace_gl
                    pixelrace_app pixelrace_python emulator_tests render_tests io_tests app_tests window_tests
                    own_kernel_test)
endif()
