list_sources(sources)
add_library(pixelrace_gl STATIC ${sources})
target_link_libraries(pixelrace_gl PUBLIC pixelrace_render pixelrace_glad)
