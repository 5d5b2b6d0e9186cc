#include "app/kernel/study.hpp"

#include <numeric>

#include "app/kernel/costing.hpp"
#include "app/kernel/npy.hpp"
#include "cuda/emulator/course/instance.hpp"
#include "cuda/emulator/course/task_check.hpp"
#include "cuda/emulator/tasks/free_launch.hpp"
#include "cuda/emulator/tasks/zbuffer_check.hpp"
#include "render/lab/stepping.hpp"

namespace pixelrace {
namespace {

constexpr uint64_t kThreadsShownAtFirst = 5;

ptx::Compiled compile(const Scene& scene, Progress& progress) {
  const std::string text(text_of(scene, scene.studied_test()));
  return scene.kernel.has_task() ? compile_for(studied_task(scene), text, progress)
                                 : ptx::compile(text, "", progress);
}

ptx::FreeLaunch launch_of(const OwnKernel& kernel) {
  return {kernel.entry, ptx::parse_dimensions(kernel.grid), ptx::parse_dimensions(kernel.block),
          static_cast<size_t>(kernel.shared_bytes),
          ptx::parse_arguments(kernel.arguments, [](const std::string& file) { return read_npy(file); })};
}

}  // namespace

Checked check_kernel(const Scene& scene, Progress& progress) {
  const OwnKernel& kernel = scene.kernel;
  progress.begin("Checking", 1);
  try {
    const ptx::FreeLaunch launch = kernel.has_task() ? ptx::FreeLaunch() : launch_of(kernel);
    const ptx::Compiled compiled = compile(scene, progress);
    Checked checked;
    std::optional<ptx::zbuffer::Input> input;
    std::string setup;
    if (scene.draws_task()) {
      ptx::TaskChecked found = ptx::check(kernel.task, compiled.module, progress);
      checked.report = std::move(found.report), setup = std::move(found.setup);
    } else if (kernel.has_task()) {
      ptx::zbuffer::Checked found = ptx::zbuffer::check(compiled.module, progress);
      checked.report = std::move(found.report), input = std::move(found.input);
    } else {
      checked.report = ptx::check(ptx::problem_of(compiled.module, kernel.text, launch), {}, progress);
    }
    ptx::Report& report = checked.report;
    report.remarks.insert(report.remarks.end(), compiled.warnings.begin(), compiled.warnings.end());
    if (report.witness) {
      checked.witness =
          input ? stepping_of(report.witness->witness, *input) : stepping_of(report.witness->witness);
      checked.witness->setup = setup;
    }
    if (kernel.has_task() && report.verdict == ptx::Verdict::kRight)
      checked.cost = cost_of(studied_task(scene), compiled.module, progress);
    return checked;
  } catch (const ptx::KernelError& error) {
    return {ptx::report_of(error)};
  }
}

ptx::Story step_through(const Scene& scene, Progress& progress, bool to_the_end) {
  const Lab& lab = scene.lab;
  const bool has_fragments = scene.kernel.has_task() && !scene.draws_task();
  const ptx::ModulePtr module = compile(scene, progress).module;
  const ptx::zbuffer::Input input = input_of(lab);
  std::optional<ptx::Instance> instance;
  if (scene.draws_task()) instance.emplace(scene.kernel.task, stepped_setup_of(scene), progress);
  const ptx::Problem problem = instance ? instance->problem_of(module, progress)
                               : has_fragments
                                   ? ptx::zbuffer::problem_of(module, input)
                                   : ptx::problem_of(module, scene.kernel.text, launch_of(scene.kernel));

  std::vector<uint32_t> threads = ptx::parse_threads(lab.stepping.threads);
  std::erase_if(threads, [&](uint32_t thread) { return thread >= problem.most_threads(); });
  if (threads.empty()) {
    threads.resize(
        std::min(kThreadsShownAtFirst, has_fragments ? input.fragments.size() : problem.most_threads()));
    std::iota(threads.begin(), threads.end(), 0);
  }
  ptx::Stepper stepper(problem, threads, progress);
  if (!lab.schedule.empty()) follow_schedule(stepper, lab.schedule, is_racy(scene.studied_test()));
  for (const ptx::Move& move : ptx::parse_moves(lab.stepping.moves)) stepper.apply(move);
  if (to_the_end) stepper.finish();
  return ptx::tell(stepper);
}

void show_witness(Scene& scene, const Stepping& witness) {
  scene.lab.schedule.clear();
  scene.lab.stepping = witness;
  scene.lab.panel = LabPanel::kStepper;
}

}  // namespace pixelrace
