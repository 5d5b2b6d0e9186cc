#pragma once

#include "app/cli/command_line.hpp"
#include "app/cli/scene_flags.hpp"

namespace pixelrace {

/// What a command line says about its scene, apart from its INPUTs.
struct SceneOptions {
  SceneFlags flags;
  std::string kernel_file, task;
  std::vector<std::string> include_folders, macros;
  std::optional<std::string> poses;
  /// Its calibration, camera and grouping have flags of their own.
  FrameSources frames;
  bool trusts_kernel = false, wants_lesson = false, wants_course = false, is_bare = false,
       wants_one_frame = false;
  /// From 1.
  std::optional<int> step, level;
};

/// Opens the INPUTs, and lays the options over the scene, step or level that they hold.
void layer_scene(SceneOptions options, Invocation& invocation);

/// For `check`, whose scene has only a task or a launch.
void settle_check(SceneOptions options, Invocation& invocation);

}  // namespace pixelrace
