#include "app/cli/command_line.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "app/cli/layering.hpp"
#include "app/scene/setting_text.hpp"
#include "app/state/cache/settings.hpp"
#include "cuda/base/error.hpp"
#include "render/scene/settings.hpp"

namespace pixelrace {
namespace {

constexpr const char* kAbout =
    "Pixelrace: an exact point-cloud viewer, and a first course in CUDA and its races.\n\n"
    "  pixelrace [INPUT...] [options]                  the window\n"
    "  pixelrace render [INPUT...] -o FILE [options]   a picture, with no window\n"
    "  pixelrace slides [LESSON] -o FOLDER             a lesson as slides and a handout\n"
    "  pixelrace check FILE... [options]               whether a CUDA kernel races, and how\n"
    "  pixelrace run SOURCE... [-- ARGUMENT...]        a whole CUDA program, checked, with no GPU\n"
    "  pixelrace info INPUT [--json]                   the classes, density and tiles of a scan\n"
    "  pixelrace bench [--json]                        the benchmark\n"
    "  pixelrace doctor                                the GPU, OpenGL and the route to the screen\n"
    "  pixelrace cache [--clear] [--off]               the cache of large clouds and built programs\n\n"
    "Each command has its own --help. Exit status: 0 done, 1 a file or device failed, 2 wrong usage,\n"
    "3 a checked kernel or program is not right.\n";

constexpr std::array kCommandNames{"", "render", "slides", "check", "info", "bench", "doctor", "cache"};

void check_pictureless(const ExportRequest& request, bool has_poses) {
  if (request.points.empty())
    throw UsageError("render needs -o FILE, --depth-out, --index-out, --points-out or --report");
  if (has_poses || request.frames > 0)
    throw UsageError(
        "--frames and --poses are about a picture, so they need -o FILE, --depth-out, --index-out or "
        "--report");
}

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
    if (command == Command::kCache) {
      add_cache_options();
      return;
    }
    if (command != Command::kDoctor) {
      app_.add_option("INPUT", invocation_.inputs,
                      command == Command::kCheck ? "CUDA files"
                      : command == Command::kSlides
                          ? "A lesson. Without one, the built-in lesson on races"
                          : "Point clouds or folders of them; or a scene, a picture saved by Pixelrace, a "
                            "lesson, a course or a task")
          ->take_all()
          ->type_name("FILE");
    }
    if (command != Command::kInfo && command != Command::kCheck)
      add_choice("backend", invocation_.backend, kBackendNames, "Where the kernels run.");
    if (command != Command::kInfo && command != Command::kCheck && command != Command::kDoctor) {
      app_.add_flag_callback(
          "--no-cache", [this] { invocation_.uses_cache = false; },
          "Neither read nor write the cache of clouds this time.");
    }
    if (command == Command::kView || command == Command::kDoctor) {
      add_choice("display", invocation_.display, kDisplayNames, "How CUDA's pixels reach the window.");
    }
    if (command == Command::kView) {
      app_.add_flag("--presenter", invocation_.presenter, "Full screen, with large text.");
      app_.add_flag("--temporary", invocation_.inputs_are_temporary,
                    "The INPUTs will not last, so neither the recent files nor saved pictures name them.");
    }
    if (command == Command::kView || command == Command::kRender) {
      add_frame_options();
      add_lesson_options();
      add_kernel_options();
    }
    if (command == Command::kCheck) add_check_options();
    if (command == Command::kRender) add_output_options();
    if (command == Command::kSlides) add_slides_options();
    if (command == Command::kCheck || command == Command::kRender || command == Command::kSlides) {
      app_.add_flag_callback(
          "--overwrite", [this] { invocation_.request.if_taken = IfTaken::kReplace; },
          "Let an output replace a point cloud, or a file of another kind than it writes.");
    }
    if (command == Command::kView || command == Command::kRender || command == Command::kInfo) {
      app_.add_flag_callback(
          "--pinhole", [this] { options_.flags[kPinholeFlag] = "on"; },
          "Take only fx, fy, cx and cy from a calibration, as for images that are rectified.");
    }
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
    if (invocation_.command == Command::kRender && !invocation_.request.draws())
      check_pictureless(invocation_.request, options_.poses.has_value());
    if (invocation_.command == Command::kSlides && invocation_.request.picture.empty())
      throw UsageError("slides needs -o FOLDER");
    invocation_.command == Command::kCheck ? settle_check(options_, invocation_)
                                           : layer_scene(options_, invocation_);
    if (invocation_.command == Command::kRender && app_.count("--fps") > 0 &&
        (invocation_.request.frames == 0 || !invocation_.scene.is_animated()))
      invocation_.warnings.emplace_back("--fps is ignored: it applies to the --frames of a scene that moves");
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

  void add_path(const char* flag, fs::path& path, const char* help, const char* form = "FILE") {
    app_.add_option_function<std::string>(
            flag, [&path](const std::string& text) { path = text; }, help)
        ->type_name(form);
  }

  void add_frame_options() {
    FrameSources& frames = options_.frames;
    app_.add_option("--calibration", frames.calibration,
                    "The lens and the pose, from KITTI's files, a COLMAP model or Open3D's JSON. A folder of "
                    "files is paired with the frames by name.")
        ->type_name("FILE|FOLDER");
    app_.add_option("--camera", frames.camera,
                    "Which of KITTI's cameras (2), or which of COLMAP's images (all).")
        ->type_name("NAME");
    CLI::Option* sequence = app_.add_flag_callback(
        "--sequence", [&frames] { frames.grouping = Grouping::kSequence; },
        "Take each cloud as a frame of its own.");
    app_.add_flag_callback(
            "--merge", [&frames] { frames.grouping = Grouping::kMerged; },
            "Take all as one cloud, even sweeps that lie on top of one another.")
        ->excludes(sequence);
    // Python's render can return only one picture.
    app_.add_flag("--one-frame", options_.wants_one_frame)->group("");
  }

  void add_lesson_options() {
    app_.add_flag("--lesson", options_.wants_lesson, "Start the built-in lesson on races.");
    app_.add_option("--step", options_.step, "The lesson's step to show, from 1.")->type_name("N");
    app_.add_flag("--course", options_.wants_course, "Start the built-in course, or go on with it.");
    app_.add_option("--level", options_.level, "The course's level to show, from 1.")->type_name("N");
  }

  void add_trust_option() {
    app_.add_flag("--trust-kernel", options_.trusts_kernel,
                  "Let a kernel that came inside a scene, picture, lesson or course run on the GPU.");
  }

  void add_task_option(const char* use) {
    app_.add_option("--task", options_.task,
                    fmt::format("{}: {}, or a task's JSON file.", use, fmt::join(kTaskNames, ", ")))
        ->type_name("NAME");
  }

  void add_kernel_options() {
    app_.add_option("--kernel", options_.kernel_file,
                    "Draw with this CUDA file of a task. The window follows it as it is saved.")
        ->type_name("FILE");
    add_task_option("The kernel's task, whose starter is used if there is no kernel");
    add_trust_option();
  }

  void add_check_options() {
    add_task_option("Check the result too, in place of --grid, --block and --args");
    app_.add_option("-I,--include-path", options_.include_folders,
                    "Look for headers there too, after each file's own folder.")
        ->type_name("FOLDER")
        ->allow_extra_args(false)
        ->take_all();
    app_.add_option("-D,--define-macro", options_.macros, "Define a macro.")
        ->type_name("NAME[=VALUE]")
        ->allow_extra_args(false)
        ->take_all();
    add_path("--csv", invocation_.check.marks,
             "Write a row for each file: its verdict, the reason and its cost.");
    add_path("--witnesses", invocation_.check.witnesses,
             "Save each schedule that breaks a file there, as a scene that opens in the stepper.", "FOLDER");
    add_path("--scene-out", invocation_.request.scene, "The same for a single file, under this name.");
    app_.add_flag("--ptx", invocation_.check.prints_ptx,
                  "Print what the kernel compiles to, and check nothing.");
  }

  void add_slides_options() {
    add_path("-o,--output", invocation_.request.picture, "Where the slides and handout.html go.", "FOLDER");
    app_.add_flag("--answers", invocation_.gives_answers,
                  "Add a slide for each answer, and print them in the handout.");
    add_trust_option();
  }

  void add_output_options() {
    ExportRequest& request = invocation_.request;
    add_path("-o,--output", request.picture, "The picture: .png, or .pbm for the line.");
    add_path("--depth-out", request.depth, "Metric depth: 16-bit .png, .pfm or .npy. It needs no -o.");
    add_path("--index-out", request.index,
             "Which record of the files is nearest on each pixel, from 0, or -1: .npy. It needs no -o.");
    add_path("--scene-out", request.scene, "Save the scene as JSON too.");
    add_path("--points-out", request.points,
             "Write the points that the filters and cuts leave: .las, .laz, .ply or .csv. It needs no -o.");
    add_path("--table-out", request.table, "Run every depth test, and save the table as CSV.");
    app_.add_flag_callback(
        "--no-embed-scene", [&request] { request.embed_scene = false; }, "Leave the scene out of the PNG.");
    app_.add_flag("--keep-going", request.keeps_going,
                  "Write points, depths, indices and plans even if some of the points could not be read.");
    app_.add_flag("--bare", options_.is_bare, "Draw a lesson's step as a plain picture, and not as a slide.");
    app_.add_flag("--answers", invocation_.gives_answers, "Put the step's answer on its slide.");
    app_.add_option("--frames", request.frames,
                    "Write numbered frames: the ripple in motion, or a turntable of a cloud.")
        ->type_name("N")
        ->check(CLI::Range(1, kMostFrames).description(""));
    app_.add_option(
            "--poses", options_.poses,
            "Write numbered frames along a trajectory. TUM, KITTI and Open3D's .log go from camera to "
            "world; Open3D's JSON goes from world to camera, and brings its intrinsics.")
        ->type_name("FILE");
    app_.add_option("--fps", request.fps, "Frames for each second of the ripple (30).")
        ->type_name("N")
        ->check(CLI::Range(0.001, 1e6).description(""));
    app_.add_flag(
        "--report", request.check,
        "Print one JSON object: the back end, covered and wrong pixels, and the time. It needs no -o.");
  }

  void add_cache_options() {
    CacheOptions& cache = invocation_.cache;
    app_.add_flag("--clear", cache.clears, "Remove all that it holds. Clouds that are open stay whole.");
    CLI::Option* on = app_.add_flag_callback(
        "--on", [&cache] { cache.is_on = true; }, "Use it from now on.");
    app_.add_flag_callback(
            "--off", [&cache] { cache.is_on = false; }, "Keep clouds in memory from now on.")
        ->excludes(on);
    app_.add_option_function<double>(
            "--limit", [&cache](double limit) { cache.limit_gb = limit; },
            fmt::format("The most that it may hold, from now on. [{}]", Cache().limit_gb))
        ->type_name("GB")
        ->check(CLI::Range(kLeastCacheGb, kMostCacheGb).description(""));
    app_.add_flag("--json", invocation_.json, "Print JSON.");
  }

  void add_bench_options() {
    app_.add_option("--points", invocation_.bench.points,
                    "Time built-in clouds of these sizes instead of the standard ones.")
        ->take_all()
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("N,...")
        ->check(CLI::Range(1.0, 4294967295.0).description(""));
    app_.add_flag("--emulator", invocation_.bench.emulator, "Time only the emulator and its checks.");
    app_.add_flag("--loading", invocation_.bench.loading,
                  "Time the file readers instead. Writes scratch files of up to 5 GB.");
  }

  void add_settings(Command command) {
    Scene defaults;
    for (const Setting& setting : describe(defaults)) {
      const std::string key = setting.key;
      const bool reads_files =
          (setting.group == std::string_view("cloud") && key != "photo") || key == "intrinsics";
      if (command == Command::kInfo && !reads_files) continue;
      if (command == Command::kCheck &&
          (setting.group != std::string_view("kernel") || key.starts_with("kernel") || key == "values"))
        continue;
      if (command == Command::kSlides && key != "size") continue;
      if (command == Command::kBench && key != "size" && key != "demo" && key != "columns") continue;
      CLI::Option* option = nullptr;
      if (std::holds_alternative<bool*>(setting.field)) {
        const auto store = [this, key](int64_t count) { options_.flags[key] = count > 0 ? "on" : "off"; };
        option = app_.add_flag_function(fmt::format("--{0},!--no-{0}", key), store, setting.help);
      } else if (std::holds_alternative<Setting::List>(setting.field)) {
        const auto store = [this, key](const std::vector<std::string>& items) {
          options_.flags[key] = fmt::format("{}", fmt::join(items, "\n"));
        };
        option = app_.add_option_function<std::vector<std::string>>("--" + key, store, setting.help);
        option->take_all()->allow_extra_args(false)->type_name(form_of(setting));
      } else {
        const std::string standard = format_setting(setting);
        const std::string help = standard.empty() || standard == "auto"
                                     ? setting.help
                                     : fmt::format("{} [{}]", setting.help, standard);
        option = app_.add_option_function<std::string>(
            "--" + key, [this, key](const std::string& text) { options_.flags[key] = text; }, help);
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

  CLI::App app_;
  Invocation invocation_;
  SceneOptions options_;
};

}  // namespace

std::optional<Invocation> parse_command_line(int argc, const char* const* argv) {
  if (argc > 1 && argv[1] == std::string_view("run")) return parse_run({argv + 2, argv + argc});
  for (size_t command = 1; argc > 1 && command < kCommandNames.size(); ++command) {
    if (argv[1] == std::string_view(kCommandNames[command]))
      return Parser(static_cast<Command>(command)).parse(argc - 1, argv + 1);
  }
  return Parser(Command::kView).parse(argc, argv);
}

}  // namespace pixelrace
