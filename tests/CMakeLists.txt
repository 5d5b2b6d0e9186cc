find_package(GTest REQUIRED)
include(GoogleTest)

# The time goes on compiling the tests, and not on running their own code.
add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-O0>)

# Tests compile kernels in a second copy of their own program, so they need a main that can be one.
add_library(test_main STATIC main.cpp)
target_link_libraries(test_main PUBLIC pixelrace_cuda GTest::gtest)

add_subdirectory(cuda/emulator)
add_subdirectory(app/io)
add_subdirectory(render)
if(PIXELRACE_APP)
  if(PIXELRACE_HAS_CUDA)
    add_subdirectory(cuda/device)
  endif()
  add_subdirectory(app)
  if(NOT PIXELRACE_SANITIZE)  # it builds the renderer a second time, only to test the manual
    add_subdirectory(cuda/kernels/own_kernel)
  endif()
  add_subdirectory(app/ui)
  add_subdirectory(app/python)
  add_test(NAME Package.InstallsAndRunsWithoutTheCheckout
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/check ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR})
  set_tests_properties(Package.InstallsAndRunsWithoutTheCheckout PROPERTIES LABELS package)
  add_test(NAME Package.ConfiguresForTheCpuWhenNvccCannotCompile
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/broken-toolkit ${PROJECT_SOURCE_DIR})
  set_tests_properties(Package.ConfiguresForTheCpuWhenNvccCannotCompile PROPERTIES LABELS package SKIP_RETURN_CODE 77)
  foreach(row IN ITEMS FetchesTheCudaThatSuitsTheDriver=choosing-cuda TakesUpAFetchedToolkit=fetched-toolkit
                       TellsPipWhichPackagesAreMissing=missing-packages)
    string(REGEX MATCH "(.*)=(.*)" row ${row})
    add_test(NAME Package.${CMAKE_MATCH_1} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/package/${CMAKE_MATCH_2} ${PROJECT_SOURCE_DIR})
    set_tests_properties(Package.${CMAKE_MATCH_1} PROPERTIES LABELS package SKIP_RETURN_CODE 77)
  endforeach()
endif()

set(test_headers <algorithm> <filesystem> <fstream> <future> <map> <random> <set> <variant> <fmt/ranges.h> <glm/glm.hpp>
                 <gtest/gtest.h> <tbb/parallel_for.h>)
list(TRANSFORM test_headers REPLACE "<(.*)>" "$<$<COMPILE_LANGUAGE:CXX>:<\\1$<ANGLE-R>>")
foreach(target IN ITEMS emulator_tests render_tests own_kernel_test io_tests app_tests)
  if(TARGET ${target})
    target_precompile_headers(${target} PRIVATE ${test_headers})
  endif()
endforeach()
foreach(target IN ITEMS io_tests app_tests)
  if(TARGET ${target})
    target_precompile_headers(${target} PRIVATE <nlohmann/json.hpp>)
  endif()
endforeach()
