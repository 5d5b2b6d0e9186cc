#pragma once

#include "app/kernel/study.hpp"
#include "app/scene/course.hpp"

namespace pixelrace {

/// A check in the window, where a right kernel is set beside the solution.
struct GradedCheck : Checked {
  std::optional<emu::Cost> solution_cost;
  /// Why a right kernel does not pass its level.
  std::string missed_goal;

  struct Times {
    std::string device;
    double ms, solution_ms;
  };
  /// They come a little later, and only from a GPU.
  std::optional<Times> times;

  bool passes() const { return report.verdict == emu::Verdict::kRight && missed_goal.empty(); }
};

/// The level's, or else that of a built-in task. Empty if there is none.
std::string solution_for(const Scene& scene, const Level* level);

GradedCheck grade(const Scene& scene, const Level* level, Progress& progress);
/// Of a right kernel that may run on a GPU. Nothing if there is none.
std::optional<GradedCheck::Times> time_on_the_gpu(const Scene& scene, const std::string& solution,
                                                  Progress& progress);

}  // namespace pixelrace
