#include "app/kernel/study.hpp"

#include <numeric>

#include "render/lab/stepping.hpp"

namespace pixelrace {
namespace {

constexpr uint64_t kThreadsShownAtFirst = 5;

emu::Allocation read_argument(const std::string& file) { return read_npy(file); }

}  // namespace

Checked check_kernel(const KernelRequest& request, Progress& progress) {
  return check_kernel(request, read_argument, progress);
}

emu::Trace step_through(const Scene& scene, Progress& progress, bool to_the_end) {
  const Lab& lab = scene.lab;
  const KernelRequest kernel = studied_kernel(scene);
  const emu::ModulePtr module = kernel.task->compile(kernel, lab.stepping.build, progress).module;
  const TaskProblem problem = kernel.task->problem({kernel, module, read_argument, progress}, input_of(lab));

  std::vector<uint32_t> threads = lab.stepping.threads.value();
  std::erase_if(threads, [&](uint32_t thread) { return thread >= problem.most_threads(); });
  if (threads.empty()) {
    threads.resize(std::min(kThreadsShownAtFirst, problem.busy_threads));
    std::iota(threads.begin(), threads.end(), 0);
  }
  emu::Stepper stepper(problem, threads, progress);
  if (!lab.schedule.empty()) follow_schedule(stepper, lab.schedule, is_racy(scene.studied_test()));
  for (const emu::Move& move : lab.stepping.moves.value()) stepper.apply(move);
  if (to_the_end) stepper.finish();
  return emu::trace_of(stepper);
}

void show_witness(Scene& scene, const Stepping& witness) {
  scene.lab.schedule.clear();
  scene.lab.stepping = witness;
  scene.lab.panel = LabPanel::kStepper;
}

}  // namespace pixelrace
