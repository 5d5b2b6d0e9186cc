file(GLOB embedded_paths CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/shaders/* ${PROJECT_SOURCE_DIR}/assets/*.json ${PROJECT_SOURCE_DIR}/assets/*.csv
  ${PROJECT_SOURCE_DIR}/assets/tasks/*/* ${PROJECT_SOURCE_DIR}/docs/glossary.md ${PROJECT_SOURCE_DIR}/docs/cuda-on-one-page.md
  ${PROJECT_SOURCE_DIR}/cuda/kernels/depth/atomic_plain.cu)
set(embedded body-font=${PIXELRACE_BODY_FONT} strong-font=${PIXELRACE_STRONG_FONT} code-font=${PIXELRACE_CODE_FONT}
  runtime=$<TARGET_FILE:pixelrace_preload>)
foreach(path IN LISTS embedded_paths)
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${path})
  list(APPEND embedded ${name}=${path})
endforeach()
add_custom_command(OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=embedded.cpp "-DFILES=${embedded}" -P ${CMAKE_CURRENT_SOURCE_DIR}/embedded/embed.cmake
  DEPENDS embedded/embed.cmake ${embedded_paths} pixelrace_preload
  COMMENT "Embedding shaders, fonts, the lesson, the course, the help and the stand-in runtime" VERBATIM)

list_sources(sources EXCEPT "^io/|^library/|^python/|^cache/|^loading/|main\\.cpp$")
add_library(pixelrace_app STATIC ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp ${sources})
target_link_libraries(pixelrace_app PUBLIC pixelrace_loading pixelrace_gl pixelrace_imgui PRIVATE CLI11::CLI11 yaml-cpp::yaml-cpp PkgConfig::lettering)
file(STRINGS ${PROJECT_SOURCE_DIR}/pyproject.toml nvcc_wheels REGEX "^ +\"nvidia-")
string(REGEX MATCHALL "nvidia-[^\"]+" nvcc_wheels "${nvcc_wheels}")
list(JOIN nvcc_wheels " " nvcc_wheels)
target_compile_definitions(pixelrace_app PRIVATE PIXELRACE_VERSION="${PROJECT_VERSION}" PIXELRACE_NVCC_WHEELS="${nvcc_wheels}")
# Nothing here is a hot loop, and the first build is what a new user waits for.
target_compile_options(pixelrace_app PRIVATE $<$<CONFIG:Release>:-O$<NOT:$<BOOL:${PIXELRACE_SANITIZE}>>>)
target_precompile_headers(pixelrace_app PRIVATE
  <algorithm> <filesystem> <future> <list> <map> <set> <variant> <fmt/ranges.h> <glm/glm.hpp> <nlohmann/json.hpp>
  <tbb/parallel_for.h>)

add_executable(pixelrace cli/main.cpp)
target_link_libraries(pixelrace PRIVATE pixelrace_app)
