#include "render/tasks/json/json_task.hpp"

#include "render/tasks/checking.hpp"
#include "render/tasks/json/instance.hpp"

namespace pixelrace::emu {

TaskChecked check(const TaskPtr& task, const ModulePtr& module, Progress& progress) {
  constexpr SearchBudget kEffort{
      .for_all_schedules = 300'000, .for_random_ones = 400'000, .most_random_ones = 24};
  progress.begin("Checking", task->checks.size());
  Trials trials;
  for (const std::string& text : task->checks) {
    Instance instance(task, parse_setup(*task, text), progress);
    const Problem problem = instance.problem_of(module, progress);
    if (std::optional<Report> report = trials.run(problem, problem.most_threads(), kEffort, progress)) {
      const std::string setup = to_text(instance.setup());
      report->summary.append(" The input was ").append(setup).append(".");
      return {std::move(*report), setup};
    }
  }
  return {trials.passed("result")};
}

}  // namespace pixelrace::emu
