#pragma once

#include <optional>

#include "app/scene/course.hpp"
#include "app/scene/lesson.hpp"
#include "app/scene/locating.hpp"

namespace pixelrace {

/// What a list of INPUTs amounts to.
struct Document {
  /// From a scene file or a picture that carries one.
  std::optional<Scene> scene;
  std::optional<Lesson> lesson;
  /// From a course's file, or a task's.
  std::optional<Course> course;
  /// From a .cu file.
  std::optional<KernelRequest> kernel;
  /// The other files. Beside a scene they replace its own.
  std::vector<std::string> clouds;
  /// About the scene.
  std::optional<FileMismatch> mismatch;
};

/// With `rgbd`, a PNG is a colour image whatever it carries.
Document open_inputs(const std::vector<std::string>& inputs, bool rgbd, Progress& progress);

/// A command that draws the scene, quoted for a POSIX shell.
std::string command_line_for(const Scene& scene);

}  // namespace pixelrace
