# The library that `pixelrace run` preloads. It goes into other people's programs, so it has no sanitizer and no C++
# library. It gets a function for each call that the runtime adds to its table.
file(GLOB call_sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/../calls/*.cpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${call_sources})
set(calls "")
foreach(source IN LISTS call_sources)
  file(READ ${source} text)
  string(REGEX MATCHALL "table\\.add\\([ \n]*\"[A-Za-z0-9]+\"" found "${text}")
  list(TRANSFORM found REPLACE ".*\"(.*)\"" "PIXELRACE_CALL(\\1)\n")
  string(APPEND calls ${found})
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/include/runtime_calls.inc CONTENT "${calls}")

file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/cuda/os/preload/*.cpp)
add_library(pixelrace_preload MODULE ${sources} ${CMAKE_CURRENT_LIST_DIR}/entry_points.cpp
            ${CMAKE_CURRENT_LIST_DIR}/blas_entry_points.cpp ${CMAKE_CURRENT_LIST_DIR}/graphics_entry_points.cpp)
target_include_directories(pixelrace_preload PRIVATE ${PROJECT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/include)
target_compile_options(pixelrace_preload PRIVATE -Wall -Wextra -Wno-missing-field-initializers -Os -fno-exceptions
                       -fvisibility=hidden -ftls-model=initial-exec $<$<BOOL:${PIXELRACE_WERROR}>:-Werror>)
target_link_options(pixelrace_preload PRIVATE -s LINKER:-soname,libcuda.so.1,--as-needed,-z,now,-z,defs)
set_target_properties(pixelrace_preload PROPERTIES LINKER_LANGUAGE C)
