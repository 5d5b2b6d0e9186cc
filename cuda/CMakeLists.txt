include(kernels/depth/embed.cmake)
target_include_directories(pixelrace_options INTERFACE ${PROJECT_BINARY_DIR}/include)

# GLM is here only for the precompiled headers, which the renderer shares.
file(GLOB sources CONFIGURE_DEPENDS os/*.cpp)
add_library(pixelrace_os STATIC ${sources})
target_link_libraries(pixelrace_os PUBLIC pixelrace_options fmt::fmt TBB::tbb glm::glm ${CMAKE_DL_LIBS})

list_sources(sources EXCEPT "^device/|^os/|^kernels/|^tuned/|/stand_in/")
add_library(pixelrace_emulator STATIC ${sources})
target_link_libraries(pixelrace_emulator PUBLIC pixelrace_os)
target_include_directories(pixelrace_emulator SYSTEM PRIVATE ${XXHASH_INCLUDE_DIR})
set_source_files_properties(emulator/compiler/nvrtc.cpp PROPERTIES
  COMPILE_DEFINITIONS PIXELRACE_NVRTC_LIBRARY="${PIXELRACE_NVRTC_LIBRARY}")

include(emulator/runtime/stand_in/library.cmake)

if(PIXELRACE_HAS_CUDA)
  list_sources(sources EXCEPT "no_cuda|^emulator/|^os/|^kernels/.*\\.cu$")
  add_library(pixelrace_cuda STATIC ${sources})
  target_link_libraries(pixelrace_cuda PRIVATE CUDA::cudart_static)
else()
  add_library(pixelrace_cuda STATIC device/no_cuda.cpp device/helper_jobs.cpp kernels/depth/launches.cpp
                                    kernels/depth/sources.cpp)
endif()
target_link_libraries(pixelrace_cuda PUBLIC pixelrace_emulator)
