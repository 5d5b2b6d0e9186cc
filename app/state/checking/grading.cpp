#include "app/state/checking/grading.hpp"

#include <fmt/format.h>

#include "app/state/checking/feedback.hpp"
#include "app/state/checking/usual_mistakes.hpp"
#include "render/core/statistics.hpp"
#include "render/frame/engine.hpp"
#include "render/lab/stepping.hpp"

namespace pixelrace {
namespace {

/// Says why a right kernel does not pass yet, or gives an empty string if it does.
std::string missed_goal(const Level& level, const emu::Cost& cost, const emu::Cost& solution) {
  for (const auto& [facts, factor] : level.goals) {
    const auto most = static_cast<uint64_t>(factor * static_cast<double>(solution.*facts->count));
    if (cost.*facts->count <= most) continue;
    return fmt::format("The result is right, but it takes {} {}, and this level allows {}.",
                       fmt::group_digits(cost.*facts->count), facts->label, fmt::group_digits(most));
  }
  return "";
}

/// Gives the median of a few runs on the task's timed input.
double milliseconds_of(const Task& task, const KernelRequest& kernel, Backend& gpu) {
  const emu::ModulePtr module = task.compile(kernel, emu::Build::kOptimised, gpu.progress()).module;
  TaskProblem problem = task.workload(Task::Workload::kTimed, module, gpu.progress()).value();
  ProblemRunner runner(gpu);
  std::vector<double> times(7);
  for (double& ms : times) {
    runner.upload(problem);
    ms = runner.run(problem).ms;
  }
  return median(times);
}

bool ends_with(const emu::Trace& trace, const Level::Memory& memory) {
  return std::ranges::all_of(memory, [&](const auto& wanted) {
    return std::ranges::any_of(trace.memory, [&](const emu::Trace::Cell& cell) {
      return cell.name == wanted.first && cell.value == wanted.second;
    });
  });
}

GradedCheck grade_without_advice(const Scene& scene, const Level* level, Progress& progress) {
  GradedCheck graded{check_kernel(studied_kernel(scene), progress)};
  if (graded.witness && graded.report.verdict != emu::Verdict::kInconclusive)
    graded.failing_case = failing_case_of(scene, *graded.witness, progress);
  const std::string solution = solution_for(scene, level);
  if (!graded.report.cost || solution.empty()) return graded;
  const Task& task = *scene.studied_task();
  try {
    const emu::Cost aim =
        cost_of(task, task.compile({.text = solution}, emu::Build::kOptimised, progress).module, progress)
            .value();
    graded.solution_cost = aim;
    if (level != nullptr) graded.missed_goal = missed_goal(*level, *graded.report.cost, aim);
  } catch (const emu::KernelError& error) {
    graded.missed_goal =
        fmt::format("The result is right, but the level's own solution is not: {}.", error.what());
  }
  return graded;
}

}  // namespace

std::string solution_for(const Scene& scene, const Level* level) {
  if (level != nullptr) return level->solution;
  const TaskDefinition& task = scene.studied_task()->definition();
  const Assignment* built_in = task.is_built_in ? built_in_assignment(task.name) : nullptr;
  return built_in != nullptr ? built_in->solution : "";
}

GradedCheck grade(const Scene& scene, const Level* level, Progress& progress) {
  GradedCheck graded = grade_without_advice(scene, level, progress);
  if (level != nullptr && !graded.passes() && graded.report.verdict != emu::Verdict::kError) {
    graded.advice = advice_on(*level, scene.kernel.text, graded, [&](const std::string& text) {
      Scene mistaken = level->scene;
      mistaken.kernel.text = text;
      return grade_without_advice(mistaken, level, progress);
    });
  }
  graded.feedback = feedback_on(graded, level);
  return graded;
}

std::optional<GradedCheck::Times> time_on_the_gpu(const Scene& scene, const std::string& solution,
                                                  Progress& progress) {
  Engine engine(BackendChoice::kAuto);
  return engine.run(progress, [&](Renderer& renderer) -> std::optional<GradedCheck::Times> {
    Backend& backend = renderer.backend();
    if (backend.abilities().simulates_races) return std::nullopt;
    const Task& task = *scene.studied_task();
    const auto time = [&](const KernelRequest& kernel) {
      return kernel.text.empty() ? 0 : milliseconds_of(task, kernel, backend);
    };
    return {{backend.abilities().device, time(studied_kernel(scene)), time({.text = solution})}};
  });
}

bool meets_target(const Level& level, const emu::Trace& trace) {
  return trace.failure && ends_with(trace, level.target);
}

std::string advice_on(const Level& level, const emu::Trace& trace) {
  const auto found = std::ranges::find_if(
      level.mistakes, [&](const Level::UsualMistake& mistake) { return ends_with(trace, mistake.memory); });
  return found != level.mistakes.end() ? found->advice : "Restart, and try another order.";
}

}  // namespace pixelrace
