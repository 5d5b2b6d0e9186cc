#include "app/kernel/costing.hpp"

#include <fmt/format.h>

#include "cuda/emulator/course/instance.hpp"
#include "cuda/emulator/explore/fast_run.hpp"
#include "cuda/emulator/tasks/zbuffer_check.hpp"
#include "render/core/statistics.hpp"
#include "render/frame/problem_runner.hpp"

namespace pixelrace {
namespace {

ptx::Problem crowded_pixels(const ptx::ModulePtr& module, uint32_t fragments) {
  return ptx::zbuffer::problem_of(module,
                                  ptx::zbuffer::crowd(fragments, static_cast<int32_t>(fragments / 4), 256));
}

}  // namespace

ptx::Cost cost_of(const ptx::TaskPtr& task, const ptx::ModulePtr& module, Progress& progress) {
  constexpr uint32_t kFragments = 4096;
  std::optional<ptx::Instance> instance;
  if (task) instance.emplace(task, ptx::parse_setup(*task, ""), progress);
  ptx::Problem problem =
      instance ? instance->problem_of(module, progress) : crowded_pixels(module, kFragments);
  const std::string input = instance ? to_text(instance->setup()) : fmt::format("{} fragments", kFragments);
  ptx::WarpMachine machine;
  machine.cost.emplace();
  try {
    ptx::run_fast(problem, machine, 1, progress);
  } catch (const ptx::KernelError& error) {
    std::vector<ptx::Remark> remarks = error.remarks;
    remarks[0].text.append(". The input was ").append(input);
    throw ptx::KernelError(error.verdict, remarks);
  }
  if (const std::optional<ptx::Mistake> mistake = problem.judge(ptx::regions_of(problem.arrays)))
    throw ptx::KernelError(ptx::Verdict::kWrong, 0, fmt::format("{} The input was {}", mistake->text, input));
  return machine.cost.value_or(ptx::Cost());
}

double milliseconds_of(const ptx::TaskPtr& task, const ptx::ModulePtr& module, Backend& gpu) {
  constexpr uint32_t kFragments = 1 << 20;
  const ptx::Problem problem =
      task ? ptx::Instance(task, ptx::parse_setup(*task, task->timed), gpu.progress()).launches_of(module)
           : crowded_pixels(module, kFragments);
  ProblemRunner runner(gpu);
  std::vector<double> times(7);
  for (double& ms : times) {
    runner.upload(problem);
    ms = runner.run(problem).ms;
  }
  return median(times);
}

}  // namespace pixelrace
