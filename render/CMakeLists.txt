list_sources(sources EXCEPT "^gl/|coordinate_system|point_cloud")
add_library(pixelrace_render STATIC ${sources})
target_link_libraries(pixelrace_render PUBLIC pixelrace_core pixelrace_cuda)
