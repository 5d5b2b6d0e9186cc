// These pure functions decide what to draw next, from the last frame and the scene.
#pragma once

#include <optional>

#include "render/frame/renderer.hpp"
#include "render/lab/five_threads.hpp"

namespace pixelrace {

/// A request describes the picture that the window wants now.
struct FrameRequest {
  const Scene& scene;
  /// The model is null unless the scene is a cloud.
  ModelPtr model;
  /// A scene with no size of its own is drawn at this size.
  Size room;
  const Abilities& abilities;
  /// The user has frozen a race, so its last run stays on screen.
  bool frozen = false;
  /// No drag, scroll or flight is under way.
  bool settled = true;
  /// The buttons of these names were pressed.
  bool run_again = false, count_once = false;
  /// The race lab's panels have these results already.
  bool has_table = false;
  std::optional<Depths> five_thread_depths;
  /// No new frame has been needed for a moment.
  bool is_idle = true;
  /// The window is showing the count of wrong pixels.
  bool shows_count = true;
};

struct FramePlan {
  /// This scene leaves out whatever is only drawn over the picture.
  Scene scene;
  ModelPtr model;
  Size size;
  FrameOptions options;
  /// The runs from this one up to `options.run` are drawn first, for the flicker that they show.
  uint64_t first_run = 0;
  bool compares_methods = false, runs_five_threads = false;
  /// The five threads of the Outcomes panel write these depths.
  Depths depths{};
  /// The same picture is on screen already, so this frame only runs its race again or measures it.
  bool repeats = false;
  /// The points land on other pixels, in another order or through another kernel than in the last frame.
  bool moves = false;
  /// The frame needs other memory than the last one did, so a GPU that was full is worth another try.
  bool changes_memory_demand = false;
};

struct LastFrame {
  /// `options.run` is the run that was really drawn.
  FramePlan plan;
  /// The frame failed or the user cancelled it, so it is not tried again.
  bool failed = false;
  bool checked = false;
  bool is_thinned = false;
};

/// Returns nothing if the last frame needs no redrawing.
std::optional<FramePlan> plan_frame(const std::optional<LastFrame>& last, const FrameRequest& request);

/// Returns whether the plan matches the request, apart from the animation's time.
bool is_current(const FramePlan& plan, const FrameRequest& request);

/// Returns whether to cancel a frame that has run for `seconds`, so that the requested one can start.
bool should_abandon(const FramePlan& running, const FrameRequest& request, double seconds);

Size requested_size(const FramePlan* shown, const FrameRequest& request);

/// Counting wrong pixels draws every point twice more, so a large cloud is counted only on request.
bool counts_automatically(const Model& model, const Abilities& abilities);

}  // namespace pixelrace
