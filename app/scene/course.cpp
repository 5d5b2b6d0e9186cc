#include "app/scene/course.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "app/scene/scene_file.hpp"
#include "render/scene/edits.hpp"

namespace pixelrace {
namespace {

Scene scene_to_start_from(const Level& level, const std::string& course, bool is_trusted) {
  Scene scene;
  open_kernel(scene, {.text = level.starter,
                      .name = level.task->name() + ".cu",
                      .task = level.task,
                      .is_trusted = is_trusted});
  scene.kernel.level = course + "/" + level.name;
  use_size_of_task(scene);
  if (level.kind == Level::Kind::kBreak) scene.lab.panel = LabPanel::kStepper;
  return scene;
}

Level::Memory memory_at(const Json& json, const char* key, const std::string& place) {
  const Json cells = json.value(key, Json::object());
  if (!cells.is_object()) refuse_value(cells, key, "an object", place);
  Level::Memory memory;
  for (const auto& cell : cells.items()) memory[cell.key()] = text_at(cells, cell.key().c_str(), place);
  return memory;
}

/// A mistake is the solution with some texts replaced, or else the starter.
Level::UsualMistake mistake_from(const Json& json, const Level& level, const std::string& place) {
  check_keys(json, {"replace", "ends", "say"}, place);
  const std::vector<std::string> edits = strings_at(json, "replace", "a string", place);
  if (edits.size() % 2 != 0)
    refuse_value(json["replace"], "replace", "texts in pairs, the right one and then the wrong one", place);
  Level::UsualMistake mistake{edits.empty() ? level.starter : level.solution, memory_at(json, "ends", place),
                              text_at(json, "say", place)};
  for (size_t i = 0; i < edits.size(); i += 2) {
    const size_t at = mistake.text.find(edits[i]);
    if (at == std::string::npos) refuse_value(edits[i], "replace", "a part of the solution", place);
    mistake.text.replace(at, edits[i].size(), edits[i + 1]);
  }
  if (mistake.advice.empty()) throw Error(place + ": expected what to \"say\"");
  return mistake;
}

void read_aims(const Json& json, const std::string& place, Level& level) {
  const Json goals = json.value("goal", Json::object());
  std::vector<std::string> costs(emu::kCostFacts.size());
  std::ranges::transform(emu::kCostFacts, costs.begin(), &emu::CostFacts::key);
  check_keys(goals, costs, place + ": \"goal\"");
  for (const emu::CostFacts& cost : emu::kCostFacts) {
    if (!goals.contains(cost.key)) continue;
    const Json& factor = goals[cost.key];
    if (!factor.is_number() || factor < 1) refuse_value(factor, cost.key, "a factor of 1 or more", place);
    level.goals.push_back({&cost, factor.get<double>()});
  }
  if (!level.goals.empty() && level.solution.empty())
    throw Error(place + ": a \"goal\" needs a \"solution\"");
  level.target = memory_at(json, "target", place);
  for (const Json& mistake : list_at(json, "mistakes", place))
    level.mistakes.push_back(
        mistake_from(mistake, level, fmt::format("{}: mistake {}", place, level.mistakes.size() + 1)));
}

Level level_from(const Json& json, const fs::path& file, const ReadText& read, const std::string& place) {
  check_keys(json,
             {"name", "kind", "task", "title", "brief", "hints", "starter", "solution", "goal", "target",
              "moral", "mistakes", "scene"},
             place);
  Level level;
  try {
    static_cast<Assignment&>(level) = find_assignment(text_at(json, "task", place), folder_of(file));
  } catch (const UsageError& error) {
    throw Error(fmt::format("{}: \"task\": {}", place, error.what()));
  }
  level.name = text_at(json, "name", place, level.name);
  level.moral = text_at(json, "moral", place);
  read_wording(json, read, place, level);
  const auto* kind = std::ranges::find(Level::kKindNames, text_at(json, "kind", place, Level::kKindNames[0]));
  if (kind == Level::kKindNames.end()) refuse_value(json["kind"], "kind", "write, mend or break", place);
  level.kind = static_cast<Level::Kind>(kind - Level::kKindNames.begin());
  read_aims(json, place, level);
  return level;
}

Course read_course(const Json& json, const fs::path& file, const ReadText& read, bool is_trusted) {
  const std::string name = file.string();
  kCourseFormat.check(json, name, {"name", "title", "levels"});
  Course course{.name = text_at(json, "name", name)};
  course.title = text_at(json, "title", name, course.name);
  if (course.name.empty()) throw Error(name + ": expected a \"name\", which progress is kept under");
  for (const Json& each : list_at(json, "levels", name)) {
    const std::string place = fmt::format("{}: level {}", name, course.levels.size() + 1);
    Level level = level_from(each, file, read, place);
    if (std::ranges::count(course.levels, level.name, &Level::name) > 0)
      throw Error(fmt::format("{}: another level has the \"name\" {} too", place, level.name));
    const Json settings = each.value("scene", Json::object());
    for (const char* key : {"task", "kernel-text", "grid", "inputs", "depth", "photo", "sequence"}) {
      if (settings.contains(key))
        throw Error(fmt::format("{}: a level's scene cannot set \"{}\"", place, key));
    }
    level.scene = scene_from_json(settings, file, place, scene_to_start_from(level, course.name, is_trusted));
    course.files.insert(course.files.end(), level.files.begin(), level.files.end());
    course.levels.push_back(std::move(level));
  }
  if (course.levels.empty()) throw Error(name + ": expected \"levels\", a list of one level or more");
  return course;
}

}  // namespace

const Level* Course::level_with(const std::string& key) const {
  const auto found = std::ranges::find(levels, key, &Level::key);
  return found == levels.end() ? nullptr : &*found;
}

Course course_from_json(const Json& json, const fs::path& file) {
  std::vector<fs::path> files;
  Course course = read_course(json, file, texts_beside(file, files), false);
  course.files.insert(course.files.end(), files.begin(), files.end());
  return course;
}

const Course& built_in_course() {
  static const Course kCourse = [] {
    const ReadText read = embedded_texts_in("assets");
    return read_course(parse_json(read("course.json"), "course.json"), "course.json", read, true);
  }();
  return kCourse;
}

Course course_of(const Assignment& assignment) {
  Level level{assignment};
  level.scene = scene_to_start_from(level, "task", level.task->definition().is_built_in);
  return {"task", level.title, {level}, assignment.files};
}

}  // namespace pixelrace
