# A project of its own, since libFuzzer needs clang. scripts/fuzz builds and runs it.
cmake_minimum_required(VERSION 3.22)
project(pixelrace_fuzz LANGUAGES C CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
get_filename_component(root ${PROJECT_SOURCE_DIR}/../../../.. ABSOLUTE)
list(APPEND CMAKE_PREFIX_PATH ${root}/.deps/laz)

find_package(fmt REQUIRED)
find_package(glm REQUIRED)
find_package(TBB REQUIRED)
find_package(nlohmann_json REQUIRED)
include(${root}/cmake/sources.cmake)
include(${root}/third_party/formats.cmake)

add_compile_options(-O1 -gline-tables-only -ffp-contract=off -fsanitize=fuzzer-no-link,address,undefined
                    -fno-sanitize-recover=all)
file(GLOB os ${root}/cuda/os/*.cpp)
add_library(pixelrace_core STATIC ${os} ${root}/render/core/coordinate_system.cpp
                                  ${root}/render/cloud/point_cloud.cpp ${root}/render/cloud/shared_system.cpp)
target_include_directories(pixelrace_core PUBLIC ${root})
target_link_libraries(pixelrace_core PUBLIC glm::glm fmt::fmt TBB::tbb)
add_subdirectory(${root}/app/io io)

add_executable(fuzz_readers fuzz_readers.cpp)
target_link_libraries(fuzz_readers PRIVATE pixelrace_io)
target_link_options(fuzz_readers PRIVATE -fsanitize=fuzzer,address,undefined)
