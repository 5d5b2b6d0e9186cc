// A kernel with no task of its own: the user says how it is launched, and it is checked for races.
#include <fmt/ranges.h>

#include "cuda/emulator/explore/single_run.hpp"
#include "cuda/emulator/ptx/limits.hpp"
#include "render/tasks/binding.hpp"
#include "render/tasks/checking.hpp"

namespace pixelrace {

namespace {

const emu::Program& entry_of(const emu::Module& module, const std::string& name) {
  if (name.empty() && module.programs.size() == 1) return module.programs[0];
  if (const emu::Program* program = module.find(name)) return *program;
  if (const size_t scope = name.rfind("::"); scope != name.npos)
    return entry_of(module, name.substr(scope + 2));
  const auto is_instance = [&](const emu::Program& program) { return program.name.starts_with(name + '<'); };
  if (std::ranges::count_if(module.programs, is_instance) == 1)
    return *std::ranges::find_if(module.programs, is_instance);
  if (module.programs.empty())
    emu::refuse(0,
                "there is no __global__ function to launch. For a template, --entry names an instance, as in "
                "--entry 'blur<16>'");
  std::vector<std::string> names;
  names.reserve(module.programs.size());
  for (const emu::Program& program : module.programs) names.push_back(program.name);
  emu::refuse(0, fmt::format("{}; --entry can name {}",
                             name.empty() ? "there are several kernels" : "no kernel is called " + name,
                             fmt::join(names, " or ")));
}

/// Code as written may move a vector part by part, where a card needs all of it aligned.
bool moves_vectors(const emu::Program& optimised) {
  return std::ranges::any_of(optimised.code, [](const emu::Instruction& in) {
    return in.is_access() && (in.alignment > in.type.bytes || in.type.kind == emu::Type::Kind::kBits ||
                              in.type.bytes == sizeof(emu::Word));
  });
}

class FreeLaunch final : public Task {
 public:
  FreeLaunch() : Task(Output::kNothing, {.is_built_in = true}) {}

  std::string declarations() const override { return ""; }
  std::string launches_in_words() const override { return ""; }
  const char* passing_schedule_in_words() const override { return "This schedule ended with no race."; }

  void validate(const KernelRequest& request, const Stepping& /*input*/) const override {
    check_setting("grid", [&] { request.grid.value(); });
    check_setting("block", [&] { request.block.is_given() ? request.block.value() : parse_dimensions(""); });
  }

  Checked check(const Submission& kernel) const override {
    Checked checked{emu::check(problem(kernel, {}), {}, kernel.progress)};
    if (checked.report.verdict != emu::Verdict::kRight) return checked;
    const emu::ModulePtr optimised = compile(kernel.request, emu::Build::kOptimised, kernel.progress).module;
    if (!moves_vectors(entry_of(*optimised, kernel.request.entry))) return checked;
    const TaskProblem again = problem({kernel.request, optimised, kernel.read_array, kernel.progress}, {});
    const std::optional<emu::SearchResult> quick = emu::run_once(again, kernel.progress);
    const std::optional<emu::Finding> failure =
        quick ? quick->failure : emu::Stepper(again, {}, kernel.progress).failure();
    if (!failure || failure->kind != "fault") return checked;
    emu::Report report = emu::check(again, {}, kernel.progress);
    return report.verdict == emu::Verdict::kFault ? Checked{std::move(report), {}, emu::Build::kOptimised}
                                                  : checked;
  }

  TaskProblem problem(const Submission& kernel, const Stepping& /*input*/) const override {
    const KernelRequest& request = kernel.request;
    const emu::Program& program = entry_of(*kernel.module, request.entry);
    program.require_runnable();
    emu::Launch launch{&program, request.grid.value(), request.block.value(),
                       static_cast<size_t>(request.shared_bytes)};
    double threads = 1;
    for (int axis = 0; axis < 3; ++axis)
      threads *= static_cast<double>(launch.grid.sides.at(axis)) * launch.block.sides.at(axis);
    if (threads > emu::kMaxCheckedThreads)
      emu::refuse(
          0, fmt::format("a launch of {} threads is past the limit of {}", threads, emu::kMaxCheckedThreads));
    TaskProblem made(kernel.module);
    for (size_t variable = 0; variable < made.device.allocations().size(); ++variable)
      made.results.push_back(emu::far_address(variable));
    made.described = compile(request, emu::Build::kAsWritten, kernel.progress).module;
    const emu::Program& described = entry_of(*made.described, request.entry);
    described.require_runnable();
    launch.arguments = bind_arguments(described, kernel, made);
    made.busy_threads = launch.threads();
    made.device.launch(std::move(launch));
    return made;
  }

  std::optional<TaskProblem> workload(Workload /*purpose*/, const emu::ModulePtr& /*module*/,
                                      Progress& /*progress*/) const override {
    return std::nullopt;
  }
};

}  // namespace

const TaskPtr& free_launch_task() {
  static const TaskPtr kTask(std::make_shared<FreeLaunch>());
  return kTask;
}

}  // namespace pixelrace
