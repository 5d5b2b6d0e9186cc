#include "app/state/grading.hpp"

#include <fmt/format.h>

#include "app/kernel/costing.hpp"
#include "app/kernel/passing.hpp"
#include "cuda/emulator/tasks/zbuffer.hpp"
#include "render/frame/engine.hpp"
#include "render/lab/stepping.hpp"

namespace pixelrace {

std::string solution_for(const Scene& scene, const Level* level) {
  if (level != nullptr) return level->solution;
  const ptx::TaskPtr task = studied_task(scene);
  if (!scene.kernel.has_task() || (task && !task->is_built_in)) return "";
  return built_in_assignment(task ? task->name : ptx::zbuffer::kName)->solution;
}

Examined examine(const Scene& scene, const Level* level, Progress& progress) {
  Examined examined{check_kernel(scene, progress)};
  const std::string solution = solution_for(scene, level);
  if (!examined.cost || solution.empty()) return examined;
  const ptx::TaskPtr task = studied_task(scene);
  try {
    const ptx::Cost aim = cost_of(task, compile_for(task, solution, progress).module, progress);
    examined.solution_cost = aim;
    if (level != nullptr) examined.missed_goal = missed_goal(*level, *examined.cost, aim);
  } catch (const ptx::KernelError& error) {
    examined.missed_goal =
        fmt::format("The result is right, but the level's own solution is not: {}.", error.what());
  }
  return examined;
}

std::optional<Examined::Times> time_on_the_gpu(const Scene& scene, const std::string& solution,
                                               Progress& progress) {
  Engine engine(BackendChoice::kAuto);
  return engine.run(progress, [&](Renderer& renderer) -> std::optional<Examined::Times> {
    Backend& backend = renderer.backend();
    if (backend.abilities().simulates_races) return std::nullopt;
    const ptx::TaskPtr task = studied_task(scene);
    const auto time = [&](const std::string& text) {
      return text.empty() ? 0 : milliseconds_of(task, compile_for(task, text, progress).module, backend);
    };
    return {{backend.abilities().device, time(std::string(text_of(scene, scene.studied_test()))),
             time(solution)}};
  });
}

}  // namespace pixelrace
