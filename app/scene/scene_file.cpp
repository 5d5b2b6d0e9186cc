#include "app/scene/scene_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ostream>

#include "app/io/files/input_file.hpp"
#include "app/loading/frames/sequence.hpp"
#include "app/scene/kernel_file.hpp"
#include "app/scene/setting_text.hpp"
#include "app/scene/task_file.hpp"
#include "render/scene/edits.hpp"
#include "render/scene/settings.hpp"
#include "render/scene/validation.hpp"

namespace pixelrace {
namespace {

Json number_to_json(double value) {
  const bool whole = value == std::floor(value) && std::fabs(value) <= 1e15;
  return whole ? Json(static_cast<int64_t>(value)) : Json(value);
}

Json setting_to_json(const Setting& setting) {
  if (const auto* value = std::get_if<bool*>(&setting.field)) return **value;
  if (const auto* value = std::get_if<int64_t*>(&setting.field)) return **value;
  if (const auto* value = std::get_if<std::string*>(&setting.field)) return escape_bytes(**value);
  if (const auto* value = std::get_if<ParsedText*>(&setting.field)) return escape_bytes((*value)->text());
  if (const auto* list = std::get_if<Setting::List>(&setting.field)) {
    std::vector<std::string> texts = list->texts(list->items);
    for (std::string& text : texts) text = escape_bytes(text);
    return texts;
  }
  const auto* numbers = std::get_if<Setting::Numbers>(&setting.field);
  if (numbers == nullptr || (numbers->given != nullptr && !*numbers->given)) return format_setting(setting);
  if (numbers->count == 1) return number_to_json(numbers->values[0]);
  Json list = Json::array();
  for (const double value : values_of(*numbers)) list.push_back(number_to_json(value));
  return list;
}

/// A value may also be a string, typed as it would be after its flag.
void setting_from_json(const Setting& setting, const Json& value) {
  const bool numeric = std::holds_alternative<Setting::Numbers>(setting.field) ||
                       std::holds_alternative<int64_t*>(setting.field);
  const auto is_number = [](const Json& item) { return item.is_number(); };
  if (value.is_string()) {
    parse_setting(setting, unescape_bytes(value.get<std::string>()));
  } else if (numeric && value.is_array() && std::all_of(value.begin(), value.end(), is_number)) {
    assign_numbers(setting, value.get<std::vector<double>>());
  } else if (const auto* list = std::get_if<Setting::List>(&setting.field)) {
    if (!value.is_array() ||
        !std::all_of(value.begin(), value.end(), [](const Json& item) { return item.is_string(); }))
      throw UsageError(fmt::format("expected a list of strings, found {}", value.dump()));
    auto texts = value.get<std::vector<std::string>>();
    for (std::string& text : texts) text = unescape_bytes(text);
    list->assign(list->items, texts);
  } else if (std::holds_alternative<std::string*>(setting.field) ||
             std::holds_alternative<ParsedText*>(setting.field)) {
    throw UsageError(fmt::format("expected a string, found {}", value.dump()));
  } else {
    parse_setting(setting, value.dump());
  }
}

void write_settings(const SettingList& settings, Json& json) {
  for (const Setting& setting : settings) json[setting.key] = setting_to_json(setting);
}

void read_settings(const SettingList& settings, const Json& json, std::vector<std::string> keys,
                   const std::string& place) {
  for (const Setting& setting : settings) keys.emplace_back(setting.key);
  check_keys(json, keys, place);
  for (const Setting& setting : settings) {
    if (!json.contains(setting.key)) continue;
    try {
      setting_from_json(setting, json[setting.key]);
    } catch (const UsageError& error) {
      throw Error(fmt::format("{}: \"{}\": {}", place, setting.key, error.what()));
    }
  }
}

bool has_any(const SettingList& settings, const Json& json) {
  return std::ranges::any_of(settings, [&](const Setting& setting) { return json.contains(setting.key); });
}

/// Before version 5, the default depth scale was stored as a number though it stood for millimetres, and a
/// camera that was placed stretched no axis by itself. Before version 6, nor did one with an extrinsic
/// matrix.
void migrate(Scene& scene, const Json& version) {
  if (version < 5 && scene.source.depth_scale[0] == kDepthStepsAMetre) scene.source.depth_scale = {};
  const auto keep_view = [&](CameraSettings& camera) {
    const bool was_unstretched = camera.eye.given ? version < 5 : camera.extrinsic.given && version < 6;
    if (was_unstretched && !camera.stretch.given && !scene.source.inputs.empty())
      camera.stretch = to_setting(glm::dvec3(1));
  };
  keep_view(scene.camera);
  for (Viewpoint& viewpoint : scene.viewpoints) keep_view(viewpoint.camera);
}

void validate_stored(const Scene& scene, const std::string& place) {
  try {
    validate(scene);
  } catch (const UsageError& error) {
    throw Error(fmt::format("{}: {}", place, error.what()));
  }
}

std::string refusal_for(const fs::path& file) { return file.string() + ": this scene would not open again"; }

std::string relative_to(const std::string& path, const fs::path& folder) {
  // The name itself is left as it is, even if it is a link: its ending tells the format.
  const fs::path full = fs::absolute(path);
  return (fs::weakly_canonical(full.parent_path()) / full.filename())
      .lexically_proximate(folder)
      .generic_string();
}

Json sequence_to_json(const Scene& scene, const fs::path& folder) {
  const FrameSources& sources = scene.sequence->sources;
  const auto stored = [&](const std::string& path) {
    return path.empty() ? path : escape_bytes(relative_to(path, folder));
  };
  Json clouds = Json::array();
  if (sources.grouping == Grouping::kSequence)
    std::ranges::transform(sources.clouds, std::back_inserter(clouds), stored);
  return {{"frame", scene.frame},
          {"clouds", clouds},
          {"calibration", stored(sources.calibration)},
          {"camera", escape_bytes(sources.camera)},
          {"photos", stored(sources.photos)}};
}

/// Its frames are listed when the scene's files are located.
void read_sequence(const Json& json, const fs::path& folder, const std::string& place, Scene& scene) {
  check_keys(json, {"frame", "clouds", "calibration", "camera", "photos"}, place);
  const auto located = [&](const std::string& path) {
    return path.empty() ? path : (folder / path).lexically_normal().string();
  };
  const auto text = [&](const char* key) { return unescape_bytes(text_at(json, key, place)); };
  FrameSources sources{strings_at(json, "clouds", "a file name", place), Grouping::kSequence,
                       located(text("calibration")), text("camera"), located(text("photos"))};
  std::ranges::transform(sources.clouds, sources.clouds.begin(), located);
  if (sources.clouds.empty()) {
    sources.clouds = scene.source.inputs;
    sources.grouping = Grouping::kMerged;
  }
  const Json frame = json.value("frame", Json(0U));
  if (!frame.is_number_unsigned()) refuse_value(frame, "frame", "a whole number from 0", place);
  scene.frame = frame.get<size_t>();
  scene.sequence = std::make_shared<Sequence>(Sequence{std::move(sources)});
}

}  // namespace

fs::path folder_of(const fs::path& file) { return fs::weakly_canonical(fs::absolute(file)).parent_path(); }

Json scene_to_json(const Scene& scene, const fs::path& file) {
  Scene copy = scene;
  // A scene's text can open no file, so it takes its headers along.
  if (const emu::SourcePtr source =
          copy.kernel.file.empty() || copy.is_program() ? nullptr : copy.kernel.source();
      source != nullptr && source->files.size() > 1)
    copy.kernel.text = source->joined;
  validate_stored(copy, refusal_for(file));
  const fs::path folder = folder_of(file);
  for (std::string& input : copy.source.inputs) input = escape_bytes(relative_to(input, folder));
  for (std::string* image : {&copy.source.depth, &copy.source.photo}) {
    if (!image->empty()) *image = relative_to(*image, folder);
  }
  rename_argument_files(copy.kernel, [&](const std::string& path) { return relative_to(path, folder); });
  Json json = kSceneFormat.with({{"inputs", copy.source.inputs},
                                 {"fingerprints", copy.fingerprints},
                                 {"task", task_to_json(copy.kernel.named_task()->definition())}});
  write_settings(describe(copy), json);
  if (scene.sequence != nullptr) json["sequence"] = sequence_to_json(scene, folder);
  json["viewpoints"] = Json::array();
  for (Viewpoint& viewpoint : copy.viewpoints) {
    Json entry{{"name", viewpoint.name}};
    write_settings(describe(viewpoint), entry);
    json["viewpoints"].push_back(entry);
  }
  return json;
}

std::string stored_text(const Json& scene, const fs::path& file) {
  // One setting to a line reads and compares better than one number to a line.
  std::string text;
  for (const auto& item : scene.items()) {
    text += fmt::format("{}\n  \"{}\": {}", text.empty() ? "{" : ",", item.key(),
                        item.value().dump(-1, ' ', false, Json::error_handler_t::replace));
  }
  text += "\n}\n";
  if (text.size() > kMaxSceneBytes)
    throw Error(fmt::format("{}: it takes more than {} MiB", refusal_for(file), kMaxSceneBytes >> 20));
  return text;
}

fs::path save_scene(const Scene& scene, const Destination& to) {
  return write_text(to, stored_text(scene_to_json(scene, to.path), to.path));
}

Scene scene_from_json(const Json& json, const fs::path& file, const std::string& place, Scene scene) {
  read_settings(describe(scene), json,
                {"format", "version", "inputs", "fingerprints", "task", "sequence", "viewpoints", "omits"},
                place);
  if (json.contains("kernel-text")) scene.kernel.headers = {};
  if (json.contains("task")) {
    scene.kernel.task = task_from_json(json["task"], place);
    if (!json.contains("scene")) scene.kind = kind_of(*scene.kernel.task);
  }
  scene.kernel.choose_task_by_grid();
  const fs::path folder = folder_of(file);
  scene.source.inputs = strings_at(json, "inputs", "a file name", place);
  for (std::string* path : scene.source.file_slots()) *path = (folder / *path).lexically_normal().string();
  rename_argument_files(scene.kernel,
                        [&](const std::string& path) { return (folder / path).lexically_normal().string(); });
  if (json.contains("sequence")) read_sequence(json["sequence"], folder, place + ": sequence", scene);
  scene.fingerprints = strings_at(json, "fingerprints", "a string", place);
  // A list that no longer matches was left behind when the inputs were edited by hand.
  if (scene.fingerprints.size() != scene.source.files().size()) scene.fingerprints.clear();
  for (const Json& entry : list_at(json, "viewpoints", place)) {
    Viewpoint& viewpoint = scene.viewpoints.emplace_back();
    const std::string where = fmt::format("{}: viewpoint {}", place, scene.viewpoints.size());
    read_settings(describe(viewpoint = {.clip = Clip(), .profile = Profile()}), entry, {"name"}, where);
    if (!has_any(describe(*viewpoint.clip), entry)) viewpoint.clip.reset();
    if (!has_any(describe(*viewpoint.profile), entry)) viewpoint.profile.reset();
    if (!entry.value("name", Json()).is_string()) throw Error(where + ": expected a \"name\"");
    viewpoint.name = entry["name"].get<std::string>();
  }
  migrate(scene, json.value("version", Json(kSceneFormat.version)));
  validate_stored(scene, place);
  return scene;
}

}  // namespace pixelrace
