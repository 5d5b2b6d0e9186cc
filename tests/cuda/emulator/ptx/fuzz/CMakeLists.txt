# A project of its own, since libFuzzer needs clang. scripts/fuzz builds and runs it.
cmake_minimum_required(VERSION 3.22)
project(pixelrace_fuzz_ptx LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
get_filename_component(root ${PROJECT_SOURCE_DIR}/../../../../.. ABSOLUTE)

find_package(fmt REQUIRED)
find_package(TBB REQUIRED)
file(GLOB_RECURSE sources ${root}/cuda/emulator/ptx/*.cpp ${root}/cuda/emulator/device/*.cpp ${root}/cuda/emulator/warps/*.cpp)
add_executable(fuzz_ptx fuzz_ptx.cpp ${sources})
target_include_directories(fuzz_ptx PRIVATE ${root})
target_compile_options(fuzz_ptx PRIVATE -O1 -gline-tables-only -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
target_link_libraries(fuzz_ptx PRIVATE fmt::fmt TBB::tbb -fsanitize=fuzzer,address,undefined)
