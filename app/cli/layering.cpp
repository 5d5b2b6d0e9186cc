#include "app/cli/layering.hpp"

#include <fmt/format.h>

#include "app/cli/frame_flags.hpp"
#include "app/scene/document.hpp"
#include "app/scene/kernel_file.hpp"
#include "cuda/base/error.hpp"
#include "render/scene/edits.hpp"
#include "render/scene/validation.hpp"

namespace pixelrace {
namespace {

Assignment assignment_named(const std::string& name) {
  try {
    return find_assignment(name);
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("--task: {}", error.what()));
  }
}

size_t index_of(std::optional<int> number, size_t count, const char* flag) {
  if (number && (*number < 1 || *number > static_cast<int>(count)))
    throw UsageError(fmt::format("--{}: expected 1 to {}, found {}", flag, count, *number));
  return number.value_or(1) - 1;
}

void check_inputs(const SceneOptions& options, const Invocation& invocation) {
  const std::vector<std::string>& inputs = invocation.inputs;
  if (invocation.command == Command::kView && !inputs.empty() &&
      inputs[0].find_first_of("./") == std::string::npos && !fs::exists(inputs[0])) {
    throw UsageError(fmt::format(
        "\"{}\" is neither a file nor a command: render, slides, check, info, bench or doctor", inputs[0]));
  }
  if (invocation.command == Command::kInfo && inputs.empty() && !options.flags.contains("demo"))
    throw UsageError("info needs an INPUT");
  for (const std::string& input : inputs) {
    if (std::error_code ignored; !fs::exists(input, ignored)) throw Error(input + ": there is no such file");
  }
}

/// A slide's --size is its own, and not that of the picture on it. Nothing if no word would fit.
std::optional<Size> take_slide_size(SceneFlags& flags) {
  Scene sized;
  if (flags.contains("size")) apply_flags({{"size", flags["size"]}}, {}, sized);
  const Size size = sized.size_or({1280, 720});
  constexpr int kSmallestSide = 32;
  if (std::min(size.width, size.height) < kSmallestSide) return std::nullopt;
  flags.erase("size");
  return size;
}

void take_lesson(SceneOptions& options, Document& document, Invocation& invocation) {
  const bool needs_one = invocation.command == Command::kSlides;
  if (needs_one && !document.lesson && !invocation.inputs.empty())
    throw UsageError(invocation.inputs[0] + ": expected a lesson");
  std::optional<Lesson>& lesson = invocation.lesson;
  lesson = (options.wants_lesson || needs_one) && !document.lesson ? built_in_lesson()
                                                                   : std::move(document.lesson);
  if (!lesson) {
    if (options.step.value_or(1) != 1) throw UsageError("--step needs --lesson, or a lesson as INPUT");
    return;
  }
  invocation.step = index_of(options.step, lesson->steps.size(), "step");
  for (LessonStep& step : lesson->steps) {
    step.scene.kernel.is_trusted = options.trusts_kernel;
    for (const std::string& file : step.scene.source.files())
      invocation.request.other_inputs.emplace_back(file);
  }
  invocation.scene = lesson->steps[invocation.step].scene;
  invocation.mismatch = lesson->steps[invocation.step].mismatch;
  const bool is_slide =
      invocation.command == Command::kRender && !options.is_bare && invocation.request.suits_a_slide();
  if (needs_one || is_slide) invocation.slide_size = take_slide_size(options.flags);
  if (needs_one && !invocation.slide_size) throw UsageError("--size: that is too small for a slide");
}

void take_course(const SceneOptions& options, Document& document, Invocation& invocation) {
  std::optional<Course>& course = invocation.course;
  course = options.wants_course && !document.course ? built_in_course() : std::move(document.course);
  if (!course) {
    if (options.level) throw UsageError("--level needs --course, or a course as INPUT");
    return;
  }
  if (invocation.lesson || document.scene || !document.clouds.empty())
    throw UsageError("a course has its own scenes, so it goes with no lesson, scene or cloud");
  for (Level& level : course->levels) level.scene.kernel.is_trusted |= options.trusts_kernel;
  std::vector<fs::path>& read = invocation.request.other_inputs;
  read.insert(read.end(), course->files.begin(), course->files.end());
  const size_t index = index_of(options.level, course->levels.size(), "level");
  if (options.level || course->levels.size() == 1 || document.kernel) invocation.level = index;
  invocation.scene = course->levels[index].scene;
  if (invocation.command != Command::kView) invocation.scene.lab.panel = LabPanel::kNone;
}

void take_kernel(const SceneOptions& options, const KernelRequest& kernel, Invocation& invocation) {
  Scene& scene = invocation.scene;
  if (!kernel.file.empty()) invocation.request.other_inputs.emplace_back(kernel.file);
  const LabPanel panel = scene.lab.panel;
  open_kernel(scene, kernel);
  if (invocation.command != Command::kView) scene.lab.panel = panel;
  if (options.flags.contains("grid")) scene.depth_test = kAtomicTest;
}

}  // namespace

void layer_scene(SceneOptions options, Invocation& invocation) {
  check_inputs(options, invocation);
  const SceneFlags& flags = options.flags;
  Progress unwatched;
  Document document = open_inputs(invocation.inputs, flags.contains("depth"), unwatched);
  std::vector<fs::path>& read = invocation.request.other_inputs;
  read.assign(invocation.inputs.begin(), invocation.inputs.end());
  const SequencePtr poses = options.poses ? frames_of_poses(options, invocation) : nullptr;
  if (options.poses) read.emplace_back(*options.poses);
  add_other_half(options.flags);
  if (!options.kernel_file.empty()) {
    if (document.kernel || flags.contains("kernel-text"))
      throw UsageError("--kernel and another kernel contradict each other; give one of them");
    document.kernel = read_kernel(options.kernel_file);
  }
  std::optional<Assignment> assignment;
  if (!options.task.empty()) {
    if (document.course || options.wants_course)
      throw UsageError("--task and a course contradict each other; give one of them");
    assignment = assignment_named(options.task);
    read.insert(read.end(), assignment->files.begin(), assignment->files.end());
    const bool is_alone = !document.scene && !document.lesson && !options.wants_lesson &&
                          document.clouds.empty() && !flags.contains("kernel-text");
    if (is_alone && invocation.command == Command::kView) document.course = course_of(*assignment);
  }
  take_lesson(options, document, invocation);
  take_course(options, document, invocation);
  Scene& scene = invocation.scene;
  if (document.scene) {
    scene = *document.scene;
    invocation.mismatch = document.mismatch;
  }
  const bool names_one_file = invocation.inputs.size() == 1 && options.kernel_file.empty() && !assignment &&
                              !invocation.course && !invocation.lesson && !flags.contains("grid");
  if (invocation.command == Command::kView && document.kernel && names_one_file &&
      is_a_program(document.kernel->text, scene)) {
    open_program(scene, *document.kernel);
  } else if (document.kernel) {
    if (assignment) {
      document.kernel->task = assignment->task;
    } else if (invocation.course) {
      document.kernel->task = scene.kernel.task;
    } else if (!flags.contains("grid")) {
      document.kernel->task = task_of(document.kernel->text, scene);
    }
    take_kernel(options, *document.kernel, invocation);
  } else if (assignment && !invocation.course) {
    take_kernel(options, course_of(*assignment).levels[0].scene.kernel, invocation);
    scene.kernel.level.clear();
  }
  if (flags.contains("kernel-text") && (assignment || invocation.course)) scene.kernel.is_trusted = false;
  scene.kernel.is_trusted |= options.trusts_kernel;

  const std::vector<std::string> stored_files = scene.source.files();
  ExportRequest& request = invocation.request;
  if (invocation.command == Command::kView || invocation.command == Command::kRender)
    take_first_frame(options, document.clouds, invocation);
  // The flags must see the first lens, which may be an RGB-D frame's. Some of them forget a pose.
  if (poses != nullptr) pose_camera(poses->frames[0].camera.value(), scene.camera);
  const std::vector<std::string> calibrations = apply_flags(flags, document.clouds, scene);
  if (poses != nullptr) {
    pose_camera(poses->frames[0].camera.value(), scene.camera);
    request.sequence = poses;
  }
  if (request.sequence != nullptr) request.frames = static_cast<int>(request.sequence->frames.size());
  if (invocation.command != Command::kInfo) require_whole_camera(flags, scene);
  if (invocation.command == Command::kRender && !options.frames.calibration.empty() && request.draws())
    require_size_of_lens("--calibration", scene);
  if (scene.source.files() != stored_files) {
    scene.fingerprints.clear();
    invocation.mismatch.reset();
  }
  read.insert(read.end(), stored_files.begin(), stored_files.end());
  read.insert(read.end(), calibrations.begin(), calibrations.end());
  if (invocation.command == Command::kBench && flags.contains("demo"))
    invocation.bench.demo = scene.source.demo;
  // In the window a setting that does nothing yet may only be waiting for a click.
  if (invocation.command != Command::kRender) return;
  invocation.names_layers = flags.contains("hide") || flags.contains("tint");
  invocation.warnings = ignored_settings(flags, scene);
}

void settle_check(SceneOptions options, Invocation& invocation) {
  SceneFlags& flags = options.flags;
  if (invocation.inputs.empty()) throw UsageError("check needs a FILE");
  TaskPtr task = free_launch_task();
  if (!options.task.empty()) {
    const Assignment assignment = assignment_named(options.task);
    task = assignment.task;
    invocation.request.other_inputs = assignment.files;
    if (!flags.empty()) {
      throw UsageError(fmt::format("--task and --{} contradict each other; a task has its own launches",
                                   flags.begin()->first));
    }
  } else if (!invocation.check.prints_ptx && (flags["grid"].empty() || flags["block"].empty())) {
    throw UsageError("check needs --task NAME, or --grid G --block B --args LIST");
  }
  if (!invocation.request.scene.empty() && invocation.inputs.size() > 1)
    throw UsageError("--scene-out needs a single FILE; --witnesses FOLDER takes any number");
  apply_flags(flags, {}, invocation.scene);
  KernelRequest& request = invocation.check.request = invocation.scene.kernel;
  request.task = task;
  request.macros = options.macros;
  request.headers.folders = options.include_folders;
  for (const std::string& folder : options.include_folders) {
    if (!fs::is_directory(folder))
      throw UsageError(fmt::format("-I: expected a folder, found \"{}\"", folder));
  }
  for (const std::string& macro : options.macros) {
    if (macro.empty() || (std::isalpha(static_cast<unsigned char>(macro[0])) == 0 && macro[0] != '_'))
      throw UsageError(fmt::format("-D: expected NAME or NAME=VALUE, found \"{}\"", macro));
  }
}

}  // namespace pixelrace
