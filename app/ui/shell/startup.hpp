#pragma once

#include "app/scene/course.hpp"
#include "app/scene/lesson.hpp"
#include "render/gl/screen.hpp"

namespace pixelrace {

/// What the program starts with.
struct Startup {
  Scene scene;
  /// As the command line named them.
  std::vector<std::string> inputs;
  std::optional<FileMismatch> mismatch;
  std::optional<Lesson> lesson;
  size_t step = 0;
  std::optional<Course> course;
  /// Without one, the window picks it, and `scene` is not used.
  std::optional<size_t> level;
  BackendChoice backend = BackendChoice::kAuto;
  DisplayChoice display = DisplayChoice::kAuto;
  bool presenter = false, uses_cache = true;
  /// The inputs go when the window does.
  bool inputs_are_temporary = false;
};

}  // namespace pixelrace
