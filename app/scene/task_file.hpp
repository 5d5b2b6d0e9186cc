// Tasks as JSON: on their own, or inside a scene. docs/writing-tasks.md describes the keys.
#pragma once

#include <functional>

#include "app/scene/stored.hpp"
#include "cuda/os/file.hpp"
#include "render/tasks/task.hpp"

namespace pixelrace {

/// Version 2 adds "axes", which may be left out.
constexpr StoredFormat kTaskFormat{"pixelrace-task", 2};
inline constexpr std::array kTaskNames{"line", "ripple", "histogram", "blur", "reduce", "zbuffer"};

/// A task as it is set to a student.
struct Assignment {
  TaskPtr task = zbuffer_task();
  std::string name, title, brief, starter, solution;
  std::vector<std::string> hints;
  /// What was read for it.
  std::vector<fs::path> files;
};

/// Gives the text of a file that a stored one names.
using ReadText = std::function<std::string(const std::string& name)>;
/// Each file that it reads is added to `read`.
ReadText texts_beside(const fs::path& file, std::vector<fs::path>& read);
ReadText embedded_texts_in(const fs::path& folder);

/// Lays the title, brief, hints, starter and solution that `json` has over those of `assignment`.
void read_wording(const Json& json, const ReadText& read, const std::string& place, Assignment& assignment);

/// Null if there is none of that name.
const Assignment* built_in_assignment(std::string_view name);
Assignment assignment_from_json(const Json& json, const fs::path& file);
/// A built-in task's name, or else a file, which is looked for in `folder`. Throws UsageError if it is
/// neither.
Assignment find_assignment(const std::string& name, const fs::path& folder = {});

/// What a scene stores: a built-in task's name, or else all that is needed to run it, and no solution.
Json task_to_json(const TaskDefinition& task);
/// It reads no file.
TaskPtr task_from_json(const Json& json, const std::string& place);

}  // namespace pixelrace
