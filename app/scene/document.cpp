#include "app/scene/document.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "app/io/files/input_file.hpp"
#include "app/io/files/strings.hpp"
#include "app/io/folders.hpp"
#include "app/io/images/png.hpp"
#include "app/io/overlap.hpp"
#include "app/scene/embedded_scene.hpp"
#include "app/scene/kernel_file.hpp"
#include "app/scene/setting_text.hpp"
#include "cuda/base/error.hpp"
#include "render/scene/settings.hpp"

namespace pixelrace {
namespace {

std::string shell_word(const std::string& word) {
  const auto is_plain = [](unsigned char c) {
    return std::isalnum(c) != 0 ||
           std::string_view("+,-./:_").find(static_cast<char>(c)) != std::string_view::npos;
  };
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain)) return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace

Document open_inputs(const std::vector<std::string>& inputs, bool rgbd, Progress& progress) {
  Document document;
  fs::path folder;
  Paths paths = Paths::kStated;
  std::optional<std::string> lacks_kernel;
  for (const std::string& input : inputs) {
    std::error_code ignored;
    const std::string ending = fs::is_directory(input, ignored) ? "" : lower_extension(input);
    if (ending == ".cu") {
      if (document.kernel) throw UsageError(input + ": expected one kernel at a time, found a second");
      document.kernel = read_kernel(input);
      continue;
    }
    const std::optional<std::string> text = ending == ".json" ? InputFile(input).read_text(kMaxSceneBytes)
                                            : ending == ".png" && !rgbd ? read_png_scene(input)
                                                                        : std::nullopt;
    if (text == kPngOfABuffer)
      throw Error(input + ": this is the picture of a program's buffer. Open the program instead");
    if (!text && ending == ".png" && !rgbd) {
      throw Error(input +
                  ": this picture carries no Pixelrace scene. A photograph goes with --photo. As the colour "
                  "image of an RGB-D pair it needs --depth and --intrinsics");
    }
    if (!text) {
      document.clouds.push_back(input);
      continue;
    }
    if (document.scene || document.lesson || document.course)
      throw UsageError(input +
                       ": expected one scene or lesson at a time, or one course or task, found a second");
    folder = folder_of(input);
    const Json json = parse_json(*text, input);
    if (kLessonFormat.is_named_in(json)) {
      document.lesson = lesson_from_json(json, input);
    } else if (kCourseFormat.is_named_in(json)) {
      document.course = course_from_json(json, input);
    } else if (kTaskFormat.is_named_in(json)) {
      document.course = course_of(assignment_from_json(json, input));
    } else {
      kSceneFormat.check(json, input);
      const RecalledScene recalled = recall_scene(json, input);
      document.scene = recalled.scene;
      paths = recalled.paths;
      if (recalled.lacks_kernel) lacks_kernel = input;
    }
  }
  if (lacks_kernel && !document.kernel) {
    throw Error(
        *lacks_kernel +
        ": this picture was drawn by a kernel that it does not carry. Open it together with that .cu file");
  }
  document.clouds = with_folders_opened(document.clouds, progress);
  if (document.scene) {
    if (!document.clouds.empty()) {
      document.scene->source.inputs.clear();
      document.scene->sequence = nullptr;
      document.scene->fingerprints.clear();
    }
    document.mismatch = locate_files(*document.scene, folder, progress, paths);
    if (!document.clouds.empty()) {
      document.scene->source.inputs = document.clouds;
      if (document.mismatch) document.mismatch->file += document.clouds.size();
    }
  }
  if (document.lesson) {
    for (LessonStep& step : document.lesson->steps)
      step.mismatch = locate_files(step.scene, folder, progress);
  }
  return document;
}

std::string command_line_for(const Scene& scene) {
  Scene copy = scene, defaults;
  std::string command = "pixelrace render";
  // An absolute path also keeps a name that starts with a dash from being read as a flag.
  for (const std::string& input : copy.source.inputs)
    command += " " + shell_word(fs::absolute(input).string());
  if (are_overlapping_sweeps(copy.source.inputs, copy.source.columns, Progress())) command += " --merge";
  if (!scene.shows_photo()) {
    copy.source.photo.clear();
    copy.look.photo_opacity = defaults.look.photo_opacity;
  }
  if (!scene.camera.is_calibrated()) copy.camera.nudge = {};
  for (std::string* image : {&copy.source.depth, &copy.source.photo}) {
    if (!image->empty()) *image = fs::absolute(*image).string();
  }
  rename_argument_files(copy.kernel, [](const std::string& path) { return fs::absolute(path).string(); });
  if (const Task& task = *scene.kernel.task; task.has_picture()) {
    if (!task.definition().is_built_in)
      throw Error("a command line cannot hold a task of your own; save the scene instead");
    command += " --task " + task.name();
    if (scene.is_cloud()) command += " --scene cloud";
    if (!scene.size.given) command += " --size auto";
  }
  const SettingList settings = describe(copy), default_settings = describe(defaults);
  for (size_t i = 0; i < settings.size(); ++i) {
    if (same_value(settings[i], default_settings[i])) continue;
    if (const auto* list = std::get_if<Setting::List>(&settings[i].field)) {
      for (const std::string& item : list->texts(list->items))
        command += fmt::format(" --{} {}", settings[i].key, shell_word(item));
      continue;
    }
    const auto* flag = std::get_if<bool*>(&settings[i].field);
    command += flag != nullptr
                   ? fmt::format(" --{}{}", **flag ? "" : "no-", settings[i].key)
                   : fmt::format(" --{} {}", settings[i].key, shell_word(format_setting(settings[i])));
  }
  if (scene.kernel.is_trusted && scene.draws_own_kernel()) command += " --trust-kernel";
  return command + " -o picture.png";
}

}  // namespace pixelrace
