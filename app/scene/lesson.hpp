#pragma once

#include "app/scene/locating.hpp"
#include "app/scene/scene_file.hpp"

namespace pixelrace {

/// Version 2 adds "question" and "answer", which may be left out.
constexpr StoredFormat kLessonFormat{"pixelrace-lesson", 2};

struct LessonStep {
  std::string title, text, question, answer;
  Scene scene;
  std::optional<FileMismatch> mismatch;
};

struct Lesson {
  std::string title;
  /// Never empty.
  std::vector<LessonStep> steps;
};

/// A step as it is put before a class.
struct Slide {
  const Lesson* lesson;
  size_t index;
  bool is_answered = false;

  const LessonStep& step() const { return lesson->steps.at(index); }
};

Lesson lesson_from_json(const Json& json, const fs::path& file);
Lesson built_in_lesson();

}  // namespace pixelrace
