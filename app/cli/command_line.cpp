#include "app/cli/command_line.hpp"

#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "app/cli/scene_flags.hpp"
#include "app/scene/document.hpp"
#include "app/scene/kernel_file.hpp"
#include "app/scene/setting_text.hpp"
#include "cuda/base/error.hpp"
#include "cuda/ptx/tasks/zbuffer.hpp"
#include "render/scene/edits.hpp"
#include "render/scene/settings.hpp"

namespace pixelrace {
namespace {

constexpr const char* kAbout =
    "Pixelrace: an exact point-cloud viewer, and a lesson on GPU races.\n\n"
    "  pixelrace [INPUT...] [options]                  the window\n"
    "  pixelrace render [INPUT...] -o FILE [options]   a picture, with no window\n"
    "  pixelrace check FILE... [options]               whether a CUDA kernel races, and how\n"
    "  pixelrace info INPUT [--json]                   what a file holds\n"
    "  pixelrace bench [--json]                        the benchmark\n"
    "  pixelrace doctor                                the GPU, OpenGL and the route to the screen\n\n"
    "Each command has its own --help. Exit status: 0 done, 1 a file or device failed, 2 wrong usage,\n"
    "3 a checked kernel is not right.\n";

constexpr std::array kCommandNames{"", "render", "check", "info", "bench", "doctor"};

class Parser {
 public:
  explicit Parser(Command command) : app_(command == Command::kView ? kAbout : "", "pixelrace") {
    invocation_.command = command;
    if (command != Command::kView)
      app_.name(fmt::format("pixelrace {}", kCommandNames[static_cast<size_t>(command)]));
    app_.option_defaults()->take_last();
    app_.allow_extras();
    app_.get_formatter()->column_width(34);
    app_.set_version_flag("--version", "pixelrace " PIXELRACE_VERSION);
    if (command != Command::kDoctor) {
      app_.add_option("INPUT", invocation_.inputs,
                      command == Command::kCheck
                          ? "CUDA files"
                          : "Point clouds; or a scene, a picture saved by Pixelrace, or a lesson")
          ->take_all()
          ->type_name("FILE");
    }
    if (command != Command::kInfo && command != Command::kCheck)
      add_choice("backend", invocation_.backend, kBackendNames, "Where the kernels run.");
    if (command == Command::kView || command == Command::kDoctor) {
      add_choice("display", invocation_.display, kDisplayNames, "How CUDA's pixels reach the window.");
    }
    if (command == Command::kView)
      app_.add_flag("--presenter", invocation_.presenter, "Full screen, with large text.");
    if (command == Command::kView || command == Command::kRender) {
      add_lesson_options();
      add_kernel_options();
    }
    if (command == Command::kCheck) add_check_options();
    if (command == Command::kRender) add_output_options();
    if (command == Command::kInfo || command == Command::kBench || command == Command::kCheck)
      app_.add_flag("--json", invocation_.json, "Print JSON.");
    if (command == Command::kBench) add_bench_options();
    if (command != Command::kDoctor) add_settings(command);
  }

  std::optional<Invocation> parse(int argc, const char* const* argv) {
    try {
      app_.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
      if (error.get_exit_code() != 0) throw UsageError(error.what());
      app_.exit(error);
      return std::nullopt;
    }
    refuse_extras();
    if (invocation_.command == Command::kRender && invocation_.request.picture.empty())
      throw UsageError("render needs -o FILE");
    invocation_.command == Command::kCheck ? settle_check() : layer_scene();
    return invocation_;
  }

 private:
  template <class Enum>
  void add_choice(const char* key, Enum& value, Names names, const char* help) {
    const Setting setting{key, key, choice(value, names), help};
    app_.add_option_function<std::string>(
            fmt::format("--{}", key), [setting](const std::string& text) { apply_flag(setting, text); }, help)
        ->type_name(form_of(setting));
  }

  void add_lesson_options() {
    app_.add_flag("--lesson", wants_lesson_, "Start the built-in lesson on races.");
    app_.add_option("--step", step_, "The lesson's step to show, from 1.")->type_name("N");
  }

  void add_kernel_options() {
    app_.add_option("--kernel", kernel_file_,
                    "Draw with this CUDA file of the zbuffer task. The window follows it as it is saved.")
        ->type_name("FILE");
    app_.add_flag("--trust-kernel", trusts_kernel_,
                  "Let a kernel that came inside a scene, picture or lesson run on the GPU.");
  }

  void add_check_options() {
    app_.add_option("--task", invocation_.check.task,
                    "Check the result too: zbuffer. Without a task, give --grid, --block and --args.")
        ->type_name("NAME");
    app_.add_option_function<std::string>(
            "--scene-out", [this](const std::string& text) { invocation_.request.scene = text; },
            "Save the schedule that breaks it, as a scene that opens in the stepper.")
        ->type_name("FILE");
    app_.add_flag("--ptx", invocation_.check.prints_ptx,
                  "Print what the kernel compiles to, and check nothing.");
  }

  void settle_check() {
    const std::string& task = invocation_.check.task;
    if (invocation_.inputs.empty()) throw UsageError("check needs a FILE");
    if (!task.empty() && task != ptx::zbuffer::kName)
      throw UsageError(fmt::format("--task: expected {}, found \"{}\"", ptx::zbuffer::kName, task));
    if (!task.empty() && !flags_.empty())
      throw UsageError(fmt::format("--task and --{} contradict each other; a task has its own launches",
                                   flags_.begin()->first));
    if (task.empty() && !invocation_.check.prints_ptx && (flags_["grid"].empty() || flags_["block"].empty()))
      throw UsageError("check needs --task NAME, or --grid G --block B --args LIST");
    if (!invocation_.request.scene.empty() && invocation_.inputs.size() > 1)
      throw UsageError("--scene-out needs a single FILE");
    apply_flags(flags_, {}, invocation_.scene);
  }

  void take_kernel(std::optional<OwnKernel> kernel) {
    if (!kernel_file_.empty() && (kernel || flags_.contains("kernel-text")))
      throw UsageError("--kernel and another kernel contradict each other; give one of them");
    if (!kernel_file_.empty()) kernel = read_kernel(kernel_file_);
    Scene& scene = invocation_.scene;
    if (kernel) {
      invocation_.request.other_inputs.emplace_back(kernel->file);
      const LabPanel panel = scene.lab.panel;
      open_kernel(scene, *kernel);
      if (invocation_.command != Command::kView) scene.lab.panel = panel;
      if (flags_.contains("grid")) scene.depth_test = kAtomicTest;
    }
    if (!trusts_kernel_) return;
    scene.kernel.is_trusted = true;
    if (!invocation_.lesson) return;
    for (LessonStep& step : invocation_.lesson->steps) step.scene.kernel.is_trusted = true;
  }

  void add_output_options() {
    ExportRequest& request = invocation_.request;
    const auto add_path = [this](const char* flag, std::filesystem::path& path, const char* help) {
      app_.add_option_function<std::string>(
              flag, [&path](const std::string& text) { path = text; }, help)
          ->type_name("FILE");
    };
    add_path("-o,--output", request.picture, "The picture: .png, or .pbm for the line.");
    add_path("--depth-out", request.depth, "Metric depth beside the picture: 16-bit .png, .pfm or .npy.");
    add_path("--scene-out", request.scene, "Save the scene as JSON too.");
    add_path("--table-out", request.table, "Run every depth test, and save the table as CSV.");
    app_.add_flag_callback(
        "--no-embed-scene", [&request] { request.embed_scene = false; }, "Leave the scene out of the PNG.");
    app_.add_option("--frames", request.frames,
                    "Write numbered frames: the ripple in motion, or a turntable of a cloud.")
        ->type_name("N")
        ->check(CLI::Range(1, 1'000'000).description(""));
    app_.add_option("--fps", request.fps, "Frames for each second of the ripple (30).")
        ->type_name("N")
        ->check(CLI::Range(0.001, 1e6).description(""));
    app_.add_flag("--report", request.check,
                  "Print one JSON object: the back end, covered and wrong pixels, and the time.");
  }

  void add_bench_options() {
    app_.add_option("--points", invocation_.bench.points,
                    "Time built-in clouds of these sizes instead of the standard ones.")
        ->take_all()
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("N,...")
        ->check(CLI::Range(1.0, 4294967295.0).description(""));
    app_.add_flag("--loading", invocation_.bench.loading,
                  "Time the file readers instead. Writes scratch files of up to 5 GB.");
  }

  void add_settings(Command command) {
    Scene defaults;
    for (const Setting& setting : describe(defaults)) {
      const std::string key = setting.key;
      const bool reads_files = setting.group == std::string_view("cloud") || key == "intrinsics";
      if (command == Command::kInfo && !reads_files) continue;
      if (command == Command::kCheck &&
          (setting.group != std::string_view("kernel") || key.starts_with("kernel")))
        continue;
      if (command == Command::kBench && key != "size" && key != "demo" && key != "columns") continue;
      CLI::Option* option = nullptr;
      if (std::holds_alternative<bool*>(setting.field)) {
        const auto store = [this, key](int64_t count) { flags_[key] = count > 0 ? "on" : "off"; };
        option = app_.add_flag_function(fmt::format("--{0},!--no-{0}", key), store, setting.help);
      } else {
        const std::string standard = format_setting(setting);
        const std::string help = standard.empty() || standard == "auto"
                                     ? setting.help
                                     : fmt::format("{} [{}]", setting.help, standard);
        option = app_.add_option_function<std::string>(
            "--" + key, [this, key](const std::string& text) { flags_[key] = text; }, help);
        option->type_name(form_of(setting));
      }
      option->group(fmt::format("Settings: {}", setting.group));
    }
  }

  void refuse_extras() const {
    for (const std::string& extra : app_.remaining()) {
      if (extra == "--") continue;
      if (!extra.starts_with('-')) throw UsageError(fmt::format("unexpected argument \"{}\"", extra));
      std::vector<std::string> names;
      for (const CLI::Option* option : app_.get_options()) {
        for (const std::string& name : option->get_lnames()) names.push_back("--" + name);
      }
      const std::string flag = extra.substr(0, extra.find('='));
      throw UsageError(fmt::format("{} has no option {}; the nearest is {}", app_.get_name(), flag,
                                   nearest_name(flag, names)));
    }
  }

  /// In the window a setting that does nothing yet may only be waiting for a click.
  void warn_of_ignored_flags() {
    for (const std::string& warning : ignored_settings(flags_, invocation_.scene))
      invocation_.warnings.push_back(warning);
    if (app_.count("--fps") > 0 && (invocation_.request.frames == 0 || !invocation_.scene.is_animated()))
      invocation_.warnings.emplace_back("--fps is ignored: it applies to the --frames of a scene that moves");
  }

  void layer_scene() {
    const std::vector<std::string>& inputs = invocation_.inputs;
    if (invocation_.command == Command::kView && !inputs.empty() &&
        inputs[0].find_first_of("./") == std::string::npos && !std::filesystem::exists(inputs[0])) {
      throw UsageError(fmt::format(
          "\"{}\" is neither a file nor a command: render, check, info, bench or doctor", inputs[0]));
    }
    if (invocation_.command == Command::kInfo && inputs.empty() && !flags_.contains("demo"))
      throw UsageError("info needs an INPUT");
    for (const std::string& input : inputs) {
      if (std::error_code ignored; !std::filesystem::exists(input, ignored))
        throw Error(input + ": there is no such file");
    }
    Progress unwatched;
    Document document = open_inputs(inputs, flags_.contains("depth"), unwatched);
    std::vector<std::filesystem::path>& read = invocation_.request.other_inputs;
    read.assign(inputs.begin(), inputs.end());
    invocation_.lesson = wants_lesson_ && !document.lesson ? built_in_lesson() : std::move(document.lesson);
    if (invocation_.lesson) {
      const size_t steps = invocation_.lesson->steps.size();
      if (step_ < 1 || step_ > static_cast<int>(steps))
        throw UsageError(fmt::format("--step: expected 1 to {}, found {}", steps, step_));
      invocation_.step = step_ - 1;
      invocation_.scene = invocation_.lesson->steps[invocation_.step].scene;
      invocation_.doubt = invocation_.lesson->steps[invocation_.step].doubt;
      for (const LessonStep& step : invocation_.lesson->steps) {
        for (const std::string& file : step.scene.source.files()) read.emplace_back(file);
      }
    } else if (step_ != 1) {
      throw UsageError("--step needs --lesson, or a lesson as INPUT");
    }
    if (document.scene) {
      invocation_.scene = *document.scene;
      invocation_.doubt = document.doubt;
    }
    take_kernel(document.kernel);
    const std::vector<std::string> stored_files = invocation_.scene.source.files();
    const FlagEffects effects = apply_flags(flags_, document.clouds, invocation_.scene);
    if (invocation_.scene.source.files() != stored_files) {
      invocation_.scene.fingerprints.clear();
      invocation_.doubt.reset();
    }
    read.insert(read.end(), stored_files.begin(), stored_files.end());
    read.insert(read.end(), effects.files_read.begin(), effects.files_read.end());
    invocation_.warnings = effects.warnings;
    if (invocation_.command == Command::kRender) warn_of_ignored_flags();
    if (invocation_.command == Command::kBench && flags_.contains("demo"))
      invocation_.bench.demo = invocation_.scene.source.demo;
  }

  CLI::App app_;
  Invocation invocation_;
  SceneFlags flags_;
  std::string kernel_file_;
  bool wants_lesson_ = false, trusts_kernel_ = false;
  int step_ = 1;
};

}  // namespace

std::optional<Invocation> parse_command_line(int argc, const char* const* argv) {
  for (size_t command = 1; argc > 1 && command < kCommandNames.size(); ++command) {
    if (argv[1] == std::string_view(kCommandNames[command]))
      return Parser(static_cast<Command>(command)).parse(argc - 1, argv + 1);
  }
  return Parser(Command::kView).parse(argc, argv);
}

}  // namespace pixelrace
