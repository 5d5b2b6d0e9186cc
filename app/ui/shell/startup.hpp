#pragma once

#include "app/run/running.hpp"
#include "app/scene/course.hpp"
#include "app/scene/lesson.hpp"
#include "render/gl/screen.hpp"

namespace pixelrace {

/// The window starts with these settings.
struct Startup {
  Scene scene;
  /// The inputs are spelled as on the command line.
  std::vector<std::string> inputs;
  std::optional<FileMismatch> mismatch;
  /// What the command line asks for in vain.
  std::vector<std::string> warnings;
  std::optional<Lesson> lesson;
  size_t step = 0;
  std::optional<Course> course;
  /// Without a level, the window picks one, and `scene` is not used.
  std::optional<size_t> level;
  /// The user has asked for this run.
  std::optional<RunOptions> run;
  BackendChoice backend = BackendChoice::kAuto;
  DisplayChoice display = DisplayChoice::kAuto;
  bool presenter = false, uses_cache = true;
  /// The inputs are deleted when the window closes.
  bool inputs_are_temporary = false;
};

}  // namespace pixelrace
