#include "app/scene/embedded_scene.hpp"

#include <fmt/format.h>

#include "app/io/files/home.hpp"
#include "app/io/files/input_file.hpp"
#include "app/scene/kernel_file.hpp"
#include "app/scene/scene_file.hpp"
#include "app/scene/task_file.hpp"
#include "cuda/base/checksum.hpp"
#include "render/scene/edits.hpp"

namespace pixelrace {
namespace {

constexpr StoredFormat kRecordFormat{"pixelrace-picture-record", 1};

std::string digest_of(const Json& json) {
  const std::string text = json.dump(-1, ' ', false, Json::error_handler_t::replace);
  return fmt::format("{:016x}", checksum_of({reinterpret_cast<const uint8_t*>(text.data()), text.size()}));
}

/// A scene's paths are stored from its own folder, so a file there has its base name alone.
std::string beside(const fs::path& picture, const std::string& file) {
  return folder_of(picture) / fs::path(file).filename();
}

bool shows_own_code(const Scene& scene) {
  const bool has_listing = scene.panel() == LabPanel::kSource || scene.panel() == LabPanel::kStepper;
  return has_listing && scene.studied_test() == kOwnTest;
}

bool needs_own_kernel(const Scene& scene) {
  const bool is_in_the_table = scene.panel() == LabPanel::kTable && racing_side(scene) == kOwnTest;
  return scene.draws_own_kernel() || is_in_the_table;
}

/// Everyone has these.
bool is_built_in_text(const KernelRequest& kernel) {
  if (!kernel.task->has_picture() || !kernel.task->definition().is_built_in) return false;
  const Assignment& assignment = *built_in_assignment(kernel.task->name());
  return kernel.text == assignment.starter || kernel.text == assignment.solution;
}

void omit_kernel(Scene& scene, const fs::path& picture) {
  KernelRequest& kernel = scene.kernel;
  rename_argument_files(kernel, [&](const std::string& file) { return beside(picture, file); });
  if (shows_own_code(scene) || is_built_in_text(kernel)) return;
  const bool keeps_task = scene.draws_task() && kernel.task->definition().is_built_in;
  kernel = keeps_task ? KernelRequest{.block = kernel.block, .task = kernel.task, .values = kernel.values}
                      : KernelRequest();
  if (!keeps_task && scene.kind == SceneKind::kTask) scene.kind = SceneKind::kCloud;
  if (scene.panel() != LabPanel::kStepper) scene.lab.stepping = {};
  use_built_in_tests(scene);
}

/// The line and the ripple keep the cloud that was open before them, and its coordinates.
void omit_cloud(Scene& scene) {
  scene.source = {};
  scene.fingerprints.clear();
  scene.camera = {};
  scene.colouring = {};
  scene.filtering = {};
  scene.clip = {};
  scene.profile = {};
  scene.presentation.measurements.clear();
  scene.presentation.measure_from = scene.presentation.measure_to = {};
}

/// Layers may be named by their folders, so those on show are named again.
void omit_hidden_files(Scene& scene, const Model& model) {
  const std::vector<size_t> shown = shown_inputs(model);
  scene.filtering.hidden_layers.clear();
  scene.colouring.tints.clear();
  for (size_t layer = 0; layer < model.cloud->names.size(); ++layer) {
    const LayerName& name = model.cloud->names[layer];
    if (!std::ranges::binary_search(shown, name.input)) continue;
    std::string label = fs::path(name.path).filename();
    if (name.scan > 0) label += fmt::format("#{}", name.scan);
    if (model.rules.hides_layer(layer)) {
      scene.filtering.hidden_layers.push_back({label});
    } else if (const Rgb tint = model.paint.tints[layer]; tint != kNoTint) {
      scene.colouring.tints.push_back({label, tint});
    }
  }
  const std::vector<std::string> inputs = std::exchange(scene.source.inputs, {});
  const std::vector<std::string> fingerprints = std::exchange(scene.fingerprints, {});
  for (const size_t input : shown) {
    scene.source.inputs.push_back(inputs.at(input));
    if (input < fingerprints.size()) scene.fingerprints.push_back(fingerprints[input]);
  }
  if (!scene.source.photo.empty() && fingerprints.size() > inputs.size())
    scene.fingerprints.push_back(fingerprints.back());
}

Scene public_part(Scene scene, const Model* model, const fs::path& picture) {
  if (!scene.is_cloud()) omit_cloud(scene);
  if (!scene.source.photo.empty() && !scene.shows_photo()) {
    scene.source.photo.clear();
    if (!scene.fingerprints.empty()) scene.fingerprints.pop_back();
  }
  if (model != nullptr && !scene.source.inputs.empty() && scene.source.depth.empty())
    omit_hidden_files(scene, *model);
  for (std::string* file : scene.source.file_slots()) *file = beside(picture, *file);
  if (!scene.clip.is_on) scene.clip = {};
  scene.viewpoints.clear();
  omit_kernel(scene, picture);
  return scene;
}

/// The picture states this, so no folder goes into it: a guess could be tried against it. The same picture
/// then has the same bytes on any computer.
std::string record_name(Json omitted, const Scene& scene, const Json& shown) {
  for (const char* key : {"inputs", "depth", "photo", "hide", "tint", "args"}) omitted.erase(key);
  return digest_of(
      {omitted, scene.fingerprints, shown["inputs"], shown["hide"], shown["tint"], shown["args"]});
}

/// Each place that the files were in has a record of its own, so that two programs never write to one.
void keep_record(const std::string& name, const Json& omitted, const fs::path& picture) {
  if (config_folder().empty()) throw Error("there is no home folder");
  const Json record = kRecordFormat.with({{"folder", escape_bytes(folder_of(picture))}, {"scene", omitted}});
  const fs::path file = config_folder() / "pictures" / name / (digest_of(record) + ".json");
  if (fs::exists(file)) return;
  fs::create_directories(file.parent_path());
  write_text({file, IfTaken::kReplace}, stored_text(record, file));
}

/// Those that were written for this folder come first.
std::vector<Json> records_named(const std::string& name, const fs::path& folder) {
  std::vector<Json> records;
  if (config_folder().empty() || name.empty() || name.find_first_not_of("0123456789abcdef") != name.npos)
    return records;
  std::error_code missing;
  for (const fs::path& file : fs::directory_iterator(config_folder() / "pictures" / name, missing)) {
    if (kind_of_file(file) != json_kind(kRecordFormat.name)) continue;
    const Json record = kRecordFormat.read(file, kMaxSceneBytes);
    const bool is_of_here = text_at(record, "folder", file.string()) == escape_bytes(folder);
    records.insert(is_of_here ? records.begin() : records.end(), record);
  }
  return records;
}

}  // namespace

std::vector<size_t> shown_inputs(const Model& model) {
  std::vector<size_t> inputs;
  for (size_t layer = 0; layer < model.cloud->names.size(); ++layer) {
    const size_t input = model.cloud->names[layer].input;
    if (!model.rules.hides_layer(layer) && (inputs.empty() || inputs.back() != input))
      inputs.push_back(input);
  }
  return inputs;
}

EmbeddedScene embed_scene(Scene scene, const Model* model, const fs::path& picture) {
  scene.sequence = nullptr;  // A picture is one frame.
  const Json whole = scene_to_json(scene, picture);
  const Scene part = public_part(scene, model, picture);
  if (scene.is_cloud() && part.source.inputs.empty() != scene.source.inputs.empty()) return {};
  Json shown = scene_to_json(part, picture);
  Json omitted = Json::object();
  for (const auto& [key, value] : whole.items()) {
    if (value != shown[key]) omitted[key] = value;
  }
  // Even a file beside the picture needs a record, for when the picture is moved.
  if (omitted.empty() && scene.source.files().empty()) return {stored_text(shown, picture)};
  const std::string name = record_name(omitted, scene, shown);
  shown["omits"] = {{"record", name},
                    {"kernel", needs_own_kernel(scene) && part.kernel.text != scene.kernel.text}};
  EmbeddedScene embedded{stored_text(shown, picture)};
  try {
    keep_record(name, omitted, picture);
  } catch (const std::exception& error) {
    embedded.warnings.push_back(
        fmt::format("{} will reopen only beside its files, since their places could not be kept: {}",
                    picture.string(), message_of(error)));
  }
  return embedded;
}

RecalledScene recall_scene(const Json& json, const fs::path& file) {
  const std::string place = file.string();
  const Json omits = json.value("omits", Json());
  if (omits.is_null()) return {scene_from_json(json, file, place)};
  check_keys(omits, {"record", "kernel"}, place);
  std::optional<Scene> first;
  for (const Json& record : records_named(text_at(omits, "record", place), folder_of(file))) {
    Json whole = json;
    whole.update(record.value("scene", Json::object()));
    // The picture may have moved alone, or together with its files.
    for (const fs::path& from : {fs::path(unescape_bytes(record["folder"])) / file.filename(), file}) {
      const Scene scene = scene_from_json(whole, from, place);
      if (has_its_files(scene)) return {scene};
      if (!first) first = scene;
    }
  }
  if (first) return {*first};
  return {scene_from_json(json, file, place), Paths::kBaseNames, omits.value("kernel", Json()) == true};
}

}  // namespace pixelrace
