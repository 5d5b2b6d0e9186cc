// What to draw next, as pure functions of the last frame and the scene.
#pragma once

#include <optional>

#include "render/frame/renderer.hpp"
#include "render/lab/five_threads.hpp"

namespace pixelrace {

/// What the window wants on show just now.
struct FrameRequest {
  const Scene& scene;
  /// Null unless the scene is a cloud.
  ModelPtr model;
  /// The size for a scene that names none.
  Size room;
  const Abilities& abilities;
  /// One run of a race stays on show.
  bool frozen = false;
  /// No gesture is under way.
  bool settled = true;
  /// The buttons of these names were pressed.
  bool run_again = false, count_once = false;
  /// What the race lab's panels hold already.
  bool has_table = false;
  std::optional<Depths> five_thread_depths;
  /// No new frame has been needed for a moment.
  bool rests = true;
  /// The count of wrong pixels has a place in the window.
  bool shows_count = true;
};

struct FramePlan {
  /// Without what is only laid over the picture.
  Scene scene;
  ModelPtr model;
  Size size;
  FrameOptions options;
  /// The runs from this one up to `options.run` are drawn first, for the flicker that they show.
  uint64_t first_run = 0;
  bool compares_methods = false, runs_five_threads = false;
  /// Of the five threads in the contests.
  Depths depths{};
  /// The same picture is on show already: this only runs its race again, or measures it.
  bool repeats = false;
  /// The points land on other pixels, in another order or through another kernel than in the last frame.
  bool moves = false;
  /// It needs other memory than the last frame did, so a GPU that was full is worth another try.
  bool changes_demand = false;
};

struct LastFrame {
  /// `options.run` is the run that was really drawn.
  FramePlan plan;
  /// It failed or the user cancelled it, so it is not tried again.
  bool failed = false;
  bool checked = false;
  bool is_thinned = false;
};

/// Nothing if the last frame will do.
std::optional<FramePlan> plan_frame(const std::optional<LastFrame>& last, const FrameRequest& request);

/// Whether a frame shows what is wished, apart from time that passes by itself.
bool is_current(const FramePlan& plan, const FrameRequest& request);

/// Whether a frame that has been under way for `seconds` should make way for the wish.
bool should_abandon(const FramePlan& running, const FrameRequest& request, double seconds);

Size requested_size(const FramePlan* shown, const FrameRequest& request);

/// Counting draws every point twice more.
bool counts_automatically(const Model& model, const Abilities& abilities);

}  // namespace pixelrace
