#include "app/scene/lesson.hpp"

#include <fmt/format.h>

#include "app/embedded/embedded.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {

Lesson lesson_from_json(const Json& json, const fs::path& file) {
  const std::string name = file.string();
  kLessonFormat.check(json, name, {"title", "steps"});
  const Json steps = json.value("steps", Json());
  if (!steps.is_array() || steps.empty())
    throw Error(name + ": expected \"steps\", a list of one step or more");
  Lesson lesson{.title = text_at(json, "title", name)};
  for (const Json& step : steps) {
    const std::string place = fmt::format("{}: step {}", name, lesson.steps.size() + 1);
    check_keys(step, {"title", "text", "question", "answer", "scene"}, place);
    lesson.steps.push_back({text_at(step, "title", place), text_at(step, "text", place),
                            text_at(step, "question", place), text_at(step, "answer", place),
                            scene_from_json(step.value("scene", Json::object()), file, place)});
  }
  return lesson;
}

Lesson built_in_lesson() {
  const char* name = "assets/lesson.json";
  return lesson_from_json(parse_json(std::string(embedded_file(name)), name), name);
}

}  // namespace pixelrace
