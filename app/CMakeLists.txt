file(GLOB embedded_paths CONFIGURE_DEPENDS
  ${PROJECT_SOURCE_DIR}/shaders/* ${PROJECT_SOURCE_DIR}/cuda/kernels/depth/*.hpp ${PROJECT_SOURCE_DIR}/assets/lesson.json)
set(embedded body-font=${PIXELRACE_BODY_FONT} strong-font=${PIXELRACE_STRONG_FONT} code-font=${PIXELRACE_CODE_FONT})
foreach(path IN LISTS embedded_paths)
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${path})
  list(APPEND embedded ${name}=${path})
endforeach()
add_custom_command(OUTPUT embedded.cpp
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=embedded.cpp "-DFILES=${embedded}" -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${embedded_paths} COMMENT "Embedding shaders, fonts, kernel sources and the lesson" VERBATIM)

add_library(pixelrace_app STATIC ${CMAKE_CURRENT_BINARY_DIR}/embedded.cpp
  cli/bench_command.cpp cli/command_line.cpp cli/doctor_command.cpp cli/info_command.cpp cli/render_command.cpp
  cli/scene_flags.cpp cli/terminal.cpp
  export/drawing.cpp export/exporter.cpp export/resampling.cpp export/save_queue.cpp export/shot.cpp
  scene/camera_files.cpp scene/document.cpp scene/lesson.cpp scene/scene_file.cpp scene/setting_text.cpp
  state/model_source.cpp state/preferences.cpp state/workbench.cpp
  ui/actions.cpp ui/camera_panel.cpp ui/cloud_panel.cpp ui/export_dialog.cpp ui/file_dialog.cpp ui/gui.cpp
  ui/hover_card.cpp ui/image_view.cpp ui/kernel_panel.cpp ui/legend.cpp ui/lesson_bar.cpp ui/look_panel.cpp
  ui/menu_bar.cpp ui/navigator.cpp ui/notice_stack.cpp ui/overlays.cpp ui/race_panel.cpp ui/setting_rows.cpp
  ui/side_panel.cpp ui/stage.cpp ui/status_bar.cpp ui/theme.cpp ui/tools_panel.cpp
  ui/viewer.cpp ui/widgets.cpp ui/window.cpp
  ui/lab/histogram_panel.cpp ui/lab/inspector_panel.cpp ui/lab/lab_panel.cpp ui/lab/plot_panel.cpp
  ui/lab/source_panel.cpp ui/lab/stepper_panel.cpp ui/lab/table_panel.cpp)
target_link_libraries(pixelrace_app PUBLIC pixelrace_io pixelrace_gl pixelrace_imgui PRIVATE CLI11::CLI11)
target_compile_definitions(pixelrace_app PRIVATE PIXELRACE_VERSION="${PROJECT_VERSION}")
# Nothing here is a hot loop, and the first build is what a new user waits for.
target_compile_options(pixelrace_app PRIVATE $<$<CONFIG:Release>:-O1>)
target_precompile_headers(pixelrace_app PRIVATE
  <algorithm> <filesystem> <future> <list> <map> <variant> <fmt/format.h> <glm/glm.hpp> <nlohmann/json.hpp>)

add_executable(pixelrace main.cpp)
target_link_libraries(pixelrace PRIVATE pixelrace_app)
