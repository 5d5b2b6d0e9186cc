#include "app/kernel/study.hpp"

#include <numeric>

#include "render/lab/stepping.hpp"

namespace pixelrace {
namespace {

constexpr uint64_t kThreadsShownAtFirst = 5;

emu::Allocation read_argument(const std::string& file) { return read_npy(file); }

/// The scene's kernel on the stepper's input.
struct SteppedProblem {
  SteppedProblem(const Scene& scene, Progress& progress)
      : kernel(studied_kernel(scene)),
        problem(
            on(kernel.task->compile(kernel, stepped_build(scene.lab), progress).module, scene.lab, progress)),
        threads(scene.lab.stepping.threads.value()) {
    std::erase_if(threads, [&](uint32_t thread) { return thread >= problem.most_threads(); });
    if (!threads.empty()) return;
    threads.resize(std::min(kThreadsShownAtFirst, problem.busy_threads));
    std::iota(threads.begin(), threads.end(), 0);
  }
  TaskProblem on(const emu::ModulePtr& module, const Lab& lab, Progress& progress) const {
    return kernel.task->problem({kernel, module, read_argument, progress}, input_of(lab));
  }

  KernelRequest kernel;
  TaskProblem problem;
  std::vector<uint32_t> threads;
};

void make_moves(emu::Stepper& stepper, const Scene& scene) {
  const Lab& lab = scene.lab;
  if (!lab.schedule.empty()) follow_schedule(stepper, lab.schedule, is_racy(scene.studied_test()));
  for (const emu::Move& move : lab.stepping.moves.value()) stepper.apply(move);
}

}  // namespace

Checked check_kernel(const KernelRequest& request, Progress& progress) {
  return check_kernel(request, read_argument, progress);
}

bool launches_the_same(const KernelRequest& a, const KernelRequest& b) {
  const auto launch = [](const KernelRequest& k) {
    return std::tie(k.grid, k.block, k.arguments, k.entry, k.shared_bytes);
  };
  return a.task == b.task && a.level == b.level && (a.task->has_picture() || launch(a) == launch(b));
}

bool studies_the_same(const Scene& a, const Scene& b) {
  const DepthTest test = a.studied_test();
  return test == b.studied_test() && text_of(a, test) == text_of(b, test) &&
         launches_the_same(a.kernel, b.kernel);
}

emu::Trace step_through(const Scene& scene, Progress& progress, bool to_the_end) {
  const SteppedProblem stepped(scene, progress);
  emu::Stepper stepper(stepped.problem, stepped.threads, progress);
  if (!has_moves(scene.lab)) {
    for (const emu::Move& move : emu::opening_of(stepped.problem, {stepped.threads}, progress).moves)
      stepper.apply(move);
  }
  make_moves(stepper, scene);
  if (to_the_end) stepper.finish();
  emu::Trace trace = emu::trace_of(stepper);
  if (const emu::Module& module = *stepped.problem.module;
      stepper.executor().launch().program->is_as_written) {
    const auto watched = std::make_shared<emu::Module>(emu::load_module(module.ptx, module.source, true));
    for (size_t i = 0; i < module.programs.size(); ++i) watched->programs[i].name = module.programs[i].name;
    emu::add_variables(trace, stepped.on(watched, scene.lab, progress), progress);
  }
  return trace;
}

emu::Opening opening_of(const Scene& scene, Progress& progress) {
  const SteppedProblem stepped(scene, progress);
  emu::Stepper stepper(stepped.problem, stepped.threads, progress);
  make_moves(stepper, scene);
  return emu::opening_of(stepped.problem, {stepped.threads, stepper.moves()}, progress);
}

std::optional<FailingCase> failing_case_of(const Scene& scene, const Stepping& witness, Progress& progress) {
  if (scene.studied_task()->takes_a_launch()) return std::nullopt;
  Scene failed = scene;
  show_witness(failed, witness);
  const SteppedProblem stepped(failed, progress);
  return failing_case_of(stepped.problem, {stepped.threads, witness.moves.value()}, progress);
}

void show_witness(Scene& scene, const Stepping& witness) {
  scene.lab.schedule.clear();
  scene.lab.stepping = witness;
  scene.lab.panel = LabPanel::kStepper;
}

}  // namespace pixelrace
