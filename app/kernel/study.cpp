#include "app/kernel/study.hpp"

#include <numeric>

#include "app/kernel/costing.hpp"
#include "app/kernel/npy.hpp"
#include "render/lab/stepping.hpp"
#include "render/tasks/free_launch.hpp"
#include "render/tasks/json/instance.hpp"
#include "render/tasks/json/json_task.hpp"
#include "render/tasks/zbuffer.hpp"

namespace pixelrace {
namespace {

constexpr uint64_t kThreadsShownAtFirst = 5;

emu::Compiled compile(const Scene& scene, Progress& progress) {
  const std::string text(text_of(scene, scene.studied_test()));
  return scene.kernel.has_task() ? compile_for(studied_task(scene), text, progress)
                                 : emu::compile(text, "", progress);
}

emu::FreeLaunch launch_of(const OwnKernel& kernel) {
  return {kernel.entry, emu::parse_dimensions(kernel.grid), emu::parse_dimensions(kernel.block),
          static_cast<size_t>(kernel.shared_bytes),
          emu::parse_arguments(kernel.arguments, [](const std::string& file) { return read_npy(file); })};
}

}  // namespace

Checked check_kernel(const Scene& scene, Progress& progress) {
  const OwnKernel& kernel = scene.kernel;
  progress.begin("Checking", 1);
  try {
    const emu::FreeLaunch launch = kernel.has_task() ? emu::FreeLaunch() : launch_of(kernel);
    const emu::Compiled compiled = compile(scene, progress);
    Checked checked;
    std::optional<emu::zbuffer::Input> input;
    std::string setup;
    if (scene.draws_task()) {
      emu::TaskChecked found = emu::check(kernel.task, compiled.module, progress);
      checked.report = std::move(found.report);
      setup = std::move(found.setup);
    } else if (kernel.has_task()) {
      emu::zbuffer::Checked found = emu::zbuffer::check(compiled.module, progress);
      checked.report = std::move(found.report);
      input = std::move(found.input);
    } else {
      checked.report = emu::check(emu::problem_of(compiled.module, kernel.text, launch), {}, progress);
    }
    emu::Report& report = checked.report;
    report.remarks.insert(report.remarks.end(), compiled.warnings.begin(), compiled.warnings.end());
    if (report.witness) {
      checked.witness =
          input ? stepping_of(report.witness->witness, *input) : stepping_of(report.witness->witness);
      checked.witness->setup = setup;
    }
    if (kernel.has_task() && report.verdict == emu::Verdict::kRight)
      checked.cost = cost_of(studied_task(scene), compiled.module, progress);
    return checked;
  } catch (const emu::KernelError& error) {
    return {emu::report_of(error)};
  }
}

emu::Trace step_through(const Scene& scene, Progress& progress, bool to_the_end) {
  const Lab& lab = scene.lab;
  const bool has_fragments = scene.kernel.has_task() && !scene.draws_task();
  const emu::ModulePtr module = compile(scene, progress).module;
  const emu::zbuffer::Input input = input_of(lab);
  std::optional<emu::Instance> instance;
  if (scene.draws_task()) instance.emplace(scene.kernel.task, stepped_setup_of(scene), progress);
  const emu::Problem problem = instance ? instance->problem_of(module, progress)
                               : has_fragments
                                   ? emu::zbuffer::problem_of(module, input)
                                   : emu::problem_of(module, scene.kernel.text, launch_of(scene.kernel));

  std::vector<uint32_t> threads = emu::parse_threads(lab.stepping.threads);
  std::erase_if(threads, [&](uint32_t thread) { return thread >= problem.most_threads(); });
  if (threads.empty()) {
    threads.resize(
        std::min(kThreadsShownAtFirst, has_fragments ? input.fragments.size() : problem.most_threads()));
    std::iota(threads.begin(), threads.end(), 0);
  }
  emu::Stepper stepper(problem, threads, progress);
  if (!lab.schedule.empty()) follow_schedule(stepper, lab.schedule, is_racy(scene.studied_test()));
  for (const emu::Move& move : emu::parse_moves(lab.stepping.moves)) stepper.apply(move);
  if (to_the_end) stepper.finish();
  return emu::trace_of(stepper);
}

void show_witness(Scene& scene, const Stepping& witness) {
  scene.lab.schedule.clear();
  scene.lab.stepping = witness;
  scene.lab.panel = LabPanel::kStepper;
}

}  // namespace pixelrace
