#include "app/state/grading.hpp"

#include <fmt/format.h>

#include "app/kernel/costing.hpp"
#include "app/kernel/passing.hpp"
#include "cuda/kernels/depth/launches.hpp"
#include "render/frame/engine.hpp"
#include "render/lab/stepping.hpp"

namespace pixelrace {

std::string solution_for(const Scene& scene, const Level* level) {
  if (level != nullptr) return level->solution;
  const emu::TaskPtr task = studied_task(scene);
  if (!scene.kernel.has_task() || (task && !task->is_built_in)) return "";
  return built_in_assignment(task ? task->name : emu::zbuffer::kName)->solution;
}

GradedCheck grade(const Scene& scene, const Level* level, Progress& progress) {
  GradedCheck graded{check_kernel(scene, progress)};
  const std::string solution = solution_for(scene, level);
  if (!graded.cost || solution.empty()) return graded;
  const emu::TaskPtr task = studied_task(scene);
  try {
    const emu::Cost aim = cost_of(task, compile_for(task, solution, progress).module, progress);
    graded.solution_cost = aim;
    if (level != nullptr) graded.missed_goal = missed_goal(*level, *graded.cost, aim);
  } catch (const emu::KernelError& error) {
    graded.missed_goal =
        fmt::format("The result is right, but the level's own solution is not: {}.", error.what());
  }
  return graded;
}

std::optional<GradedCheck::Times> time_on_the_gpu(const Scene& scene, const std::string& solution,
                                                  Progress& progress) {
  Engine engine(BackendChoice::kAuto);
  return engine.run(progress, [&](Renderer& renderer) -> std::optional<GradedCheck::Times> {
    Backend& backend = renderer.backend();
    if (backend.abilities().simulates_races) return std::nullopt;
    const emu::TaskPtr task = studied_task(scene);
    const auto time = [&](const std::string& text) {
      return text.empty() ? 0 : milliseconds_of(task, compile_for(task, text, progress).module, backend);
    };
    return {{backend.abilities().device, time(std::string(text_of(scene, scene.studied_test()))),
             time(solution)}};
  });
}

}  // namespace pixelrace
