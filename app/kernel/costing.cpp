#include "app/kernel/costing.hpp"

#include <fmt/format.h>

#include "cuda/emulator/explore/fast_run.hpp"
#include "render/core/statistics.hpp"
#include "render/frame/problem_runner.hpp"
#include "render/tasks/json/instance.hpp"
#include "render/tasks/zbuffer.hpp"

namespace pixelrace {
namespace {

emu::Problem crowded_pixels(const emu::ModulePtr& module, uint32_t fragments) {
  return emu::zbuffer::problem_of(module,
                                  emu::zbuffer::crowd(fragments, static_cast<int32_t>(fragments / 4), 256));
}

}  // namespace

emu::Cost cost_of(const emu::TaskPtr& task, const emu::ModulePtr& module, Progress& progress) {
  constexpr uint32_t kFragments = 4096;
  std::optional<emu::Instance> instance;
  if (task) instance.emplace(task, emu::parse_setup(*task, ""), progress);
  emu::Problem problem =
      instance ? instance->problem_of(module, progress) : crowded_pixels(module, kFragments);
  const std::string input = instance ? to_text(instance->setup()) : fmt::format("{} fragments", kFragments);
  emu::WarpExecutor machine;
  machine.cost.emplace();
  try {
    emu::run_fast(problem, machine, 1, progress);
  } catch (const emu::KernelError& error) {
    std::vector<emu::Remark> remarks = error.remarks;
    remarks[0].text.append(". The input was ").append(input);
    throw emu::KernelError(error.verdict, remarks);
  }
  if (const std::optional<emu::Mistake> mistake = problem.judge(emu::regions_of(problem.arrays)))
    throw emu::KernelError(emu::Verdict::kWrong, 0, fmt::format("{} The input was {}", mistake->text, input));
  return machine.cost.value_or(emu::Cost());
}

double milliseconds_of(const emu::TaskPtr& task, const emu::ModulePtr& module, Backend& gpu) {
  constexpr uint32_t kFragments = 1 << 20;
  const emu::Problem problem =
      task ? emu::Instance(task, emu::parse_setup(*task, task->timed), gpu.progress()).launches_of(module)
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
