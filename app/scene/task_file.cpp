#include "app/scene/task_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "app/embedded/embedded.hpp"
#include "app/io/files/input_file.hpp"
#include "app/io/files/strings.hpp"
#include "app/scene/scene_file.hpp"
#include "cuda/emulator/ptx/limits.hpp"

namespace pixelrace {
namespace {

/// A list is the text's lines, and a string names a file.
std::string code_at(const Json& json, const char* key, const ReadText& read, const std::string& place) {
  if (!json.contains(key)) return {};
  if (json[key].is_array())
    return fmt::format("{}\n", fmt::join(strings_at(json, key, "a line", place), "\n"));
  const std::string name = json[key].is_string() ? json[key].get<std::string>() : "";
  if (!read) refuse_value(json[key], key, "a list of lines", place);
  if (lower_extension(name) != ".cu")
    refuse_value(json[key], key, "the name of a .cu file, or a list of lines", place);
  return read(name);
}

/// A number is an expression too.
std::string expression_of(const Json& value, const char* key, const std::string& place) {
  if (!value.is_string() && !value.is_number()) refuse_value(value, key, "a string or a number", place);
  return value.is_string() ? value.get<std::string>() : value.dump();
}

std::string expression_at(const Json& json, const char* key, const std::string& place,
                          const std::string& fallback = {}) {
  return expression_of(json.value(key, Json(fallback)), key, place);
}

TaskField field_from(const Json& json, const std::string& place) {
  check_keys(json, {"name", "type", "help", "value", "range", "count", "start", "right", "tolerance"}, place);
  TaskField field{.name = text_at(json, "name", place),
                  .type = std::string(trimmed(text_at(json, "type", place))),
                  .help = text_at(json, "help", place),
                  .count = expression_at(json, "count", place),
                  .start = expression_at(json, "start", place),
                  .right = expression_at(json, "right", place),
                  .tolerance = expression_at(json, "tolerance", place)};
  std::ranges::replace(field.help, '\n', ' ');
  if (field.is_buffer()) return field;
  const Json value = json.value("value", Json()), range = json.value("range", Json());
  if (!value.is_number()) refuse_value(value, "value", "a number", place);
  if (!range.is_array() || range.size() != 2 || !range[0].is_number() || !range[1].is_number())
    refuse_value(range, "range", "a list of the lowest value and the highest", place);
  field.value = value.get<double>();
  field.low = range[0].get<double>();
  field.high = range[1].get<double>();
  return field;
}

EntryPoint entry_from(const Json& json, const std::string& place) {
  check_keys(json, {"entry", "threads", "optional"}, place);
  const Json is_optional = json.value("optional", Json(false));
  if (!is_optional.is_boolean()) refuse_value(is_optional, "optional", "true or false", place);
  EntryPoint entry{.name = text_at(json, "entry", place), .is_optional = is_optional.get<bool>()};
  for (const Json& count : list_at(json, "threads", place))
    entry.threads.push_back(expression_of(count, "threads", place));
  return entry;
}

TaskDefinition task_from(const Json& json, const ReadText& read, const std::string& place) {
  kTaskFormat.check(json, place,
                    {"name", "title", "brief", "hints", "starter", "solution", "struct", "fields", "launches",
                     "code", "picture", "axes", "block", "size", "checks", "timed"});
  TaskDefinition task;
  task.name = text_at(json, "name", place);
  task.struct_name = text_at(json, "struct", place);
  if (task.name.empty()) throw Error(place + ": expected a \"name\"");
  for (const Json& field : list_at(json, "fields", place))
    task.fields.push_back(field_from(field, fmt::format("{}: field {}", place, task.fields.size() + 1)));
  for (const Json& entry : list_at(json, "launches", place))
    task.entries.push_back(entry_from(entry, fmt::format("{}: launch {}", place, task.entries.size() + 1)));
  task.code = code_at(json, "code", read, place);
  if (!task.code.empty() && !task.code.ends_with('\n')) task.code += '\n';
  task.picture = text_at(json, "picture", place);
  for (const Json& axis : list_at(json, "axes", place)) {
    check_keys(axis, {"label", "end"}, place + ": \"axes\"");
    task.axes.push_back({text_at(axis, "label", place), expression_at(axis, "end", place)});
  }
  task.block = expression_at(json, "block", place, task.block);
  task.size = text_at(json, "size", place, task.size);
  task.checks = strings_at(json, "checks", "a string such as \"n=2, block=64\"", place);
  task.timed = text_at(json, "timed", place);
  try {
    validate(task);
  } catch (const UsageError& error) {
    throw Error(fmt::format("{}: {}", place, error.what()));
  }
  return task;
}

Assignment read_built_in(const char* name) {
  const fs::path folder = fs::path("assets/tasks") / name;
  const ReadText read = embedded_texts_in(folder);
  const std::string place = (folder / "task.json").string();
  const Json json = parse_json(read("task.json"), place);
  Assignment assignment{.name = name};
  read_wording(json, read, place, assignment);
  if (assignment.name == zbuffer_task()->name()) return assignment;  // its inputs and its judge are C++
  TaskDefinition task = task_from(json, read, place);
  task.is_built_in = true;
  assignment.task = json_task(std::move(task));
  return assignment;
}

Json field_to_json(const TaskField& field) {
  Json json{{"name", field.name}, {"type", field.type}, {"help", field.help}};
  json.update(field.is_buffer() ? Json{{"count", field.count},
                                       {"start", field.start},
                                       {"right", field.right},
                                       {"tolerance", field.tolerance}}
                                : Json{{"value", field.value}, {"range", {field.low, field.high}}});
  return json;
}

}  // namespace

ReadText texts_beside(const fs::path& file, std::vector<fs::path>& read) {
  return [folder = folder_of(file), &read](const std::string& name) {
    return with_plain_line_ends(InputFile(read.emplace_back(folder / name)).read_text(emu::kMaxKernelBytes));
  };
}

ReadText embedded_texts_in(const fs::path& folder) {
  return [folder](const std::string& name) {
    return std::string(embedded_file((folder / name).lexically_normal().generic_string()));
  };
}

void read_wording(const Json& json, const ReadText& read, const std::string& place, Assignment& assignment) {
  assignment.title =
      text_at(json, "title", place, assignment.title.empty() ? assignment.name : assignment.title);
  assignment.brief = text_at(json, "brief", place, assignment.brief);
  if (json.contains("hints")) assignment.hints = strings_at(json, "hints", "a string", place);
  if (json.contains("starter")) assignment.starter = code_at(json, "starter", read, place);
  if (json.contains("solution")) assignment.solution = code_at(json, "solution", read, place);
}

const Assignment* built_in_assignment(std::string_view name) {
  static const auto kAll = [] {
    std::array<Assignment, kTaskNames.size()> all;
    std::ranges::transform(kTaskNames, all.begin(), read_built_in);
    return all;
  }();
  const auto* found = std::ranges::find(kAll, name, &Assignment::name);
  return found == kAll.end() ? nullptr : found;
}

Assignment assignment_from_json(const Json& json, const fs::path& file) {
  std::vector<fs::path> files{file};
  const ReadText read = texts_beside(file, files);
  Assignment assignment{json_task(task_from(json, read, file.string()))};
  assignment.name = assignment.task->name();
  read_wording(json, read, file.string(), assignment);
  if (assignment.starter.empty()) throw Error(file.string() + ": expected a \"starter\"");
  assignment.files = files;
  return assignment;
}

Assignment find_assignment(const std::string& name, const fs::path& folder) {
  if (const Assignment* built_in = built_in_assignment(name)) return *built_in;
  fs::path file = folder / name;
  std::error_code ignored;
  if (fs::is_directory(file, ignored)) file /= "task.json";
  if (name.empty() || !fs::exists(file, ignored)) {
    throw UsageError(
        fmt::format("expected {} or a task's JSON file, found \"{}\"", fmt::join(kTaskNames, ", "), name));
  }
  return assignment_from_json(parse_json(InputFile(file).read_text(), file.string()), file);
}

Json task_to_json(const TaskDefinition& task) {
  if (task.is_built_in) return task.name;
  Json json = kTaskFormat.with({{"name", task.name},
                                {"struct", task.struct_name},
                                {"picture", task.picture},
                                {"block", task.block},
                                {"size", task.size},
                                {"checks", task.checks},
                                {"timed", task.timed}});
  for (const TaskField& field : task.fields) json["fields"].push_back(field_to_json(field));
  for (const auto& [name, threads, is_optional] : task.entries)
    json["launches"].push_back({{"entry", name}, {"threads", threads}, {"optional", is_optional}});
  for (const auto& [label, end] : task.axes) json["axes"].push_back({{"label", label}, {"end", end}});
  for (size_t start = 0, end = 0; start < task.code.size(); start = end + 1) {
    end = std::min(task.code.find('\n', start), task.code.size());
    json["code"].push_back(escape_bytes(task.code.substr(start, end - start)));
  }
  return json;
}

TaskPtr task_from_json(const Json& json, const std::string& place) {
  if (json.is_object()) return json_task(task_from(json, nullptr, place + ": \"task\""));
  const Assignment* built_in = json.is_string() ? built_in_assignment(json.get<std::string>()) : nullptr;
  if (built_in == nullptr)
    refuse_value(json, "task", fmt::format("{} or a task's own keys", fmt::join(kTaskNames, ", ")), place);
  return built_in->task;
}

}  // namespace pixelrace
