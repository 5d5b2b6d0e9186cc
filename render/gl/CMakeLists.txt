add_library(pixelrace_gl STATIC pixel_buffer.cpp presenter.cpp screen.cpp)
target_link_libraries(pixelrace_gl PUBLIC pixelrace_render pixelrace_glad)
