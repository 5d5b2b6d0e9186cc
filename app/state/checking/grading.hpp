#pragma once

#include "app/kernel/study.hpp"
#include "app/scene/course.hpp"

namespace pixelrace {

/// Code in the text stands between backticks.
struct FeedbackLine {
  std::string label, text;
};

/// A check in the window, where a right kernel is set beside the solution.
struct GradedCheck : Checked {
  std::optional<emu::Cost> solution_cost;
  /// If a right kernel does not pass its level, this says why.
  std::string missed_goal;
  std::optional<FailingCase> failing_case;
  /// If the kernel fails as one of the level's usual mistakes does, this is what the level says of that.
  std::string advice;
  std::vector<FeedbackLine> feedback;

  struct Times {
    std::string device;
    double ms, solution_ms;
  };
  /// The times come a little later, and only from a GPU.
  std::optional<Times> times;

  bool passes() const { return report.verdict == emu::Verdict::kRight && missed_goal.empty(); }
};

/// Gives the level's solution, or else that of a built-in task. It is empty if there is neither.
std::string solution_for(const Scene& scene, const Level* level);

GradedCheck grade(const Scene& scene, const Level* level, Progress& progress);
/// The kernel must be right and trusted. Gives nothing if there is no GPU.
std::optional<GradedCheck::Times> time_on_the_gpu(const Scene& scene, const std::string& solution,
                                                  Progress& progress);

/// Whether the schedule leaves a wrong result, and the one that the level asks for.
bool meets_target(const Level& level, const emu::Trace& trace);
/// Gives what the level says of a schedule that has missed its target.
std::string advice_on(const Level& level, const emu::Trace& trace);

}  // namespace pixelrace
