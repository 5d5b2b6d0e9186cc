#pragma once

#include "app/scene/locating.hpp"
#include "app/scene/scene_file.hpp"

namespace pixelrace {

constexpr const char* kLessonFormat = "pixelrace-lesson";
constexpr int kLessonVersion = 1;

struct LessonStep {
  std::string title, text;
  Scene scene;
  std::optional<Doubt> doubt;
};

struct Lesson {
  std::string title;
  /// Never empty.
  std::vector<LessonStep> steps;
};

Lesson lesson_from_json(const Json& json, const std::filesystem::path& file);
Lesson built_in_lesson();

}  // namespace pixelrace
