#include "app/state/frame_plan.hpp"

#include <tuple>

#include "app/scene/pinning.hpp"

namespace pixelrace {
namespace {

/// Legends, marks and the stepper are drawn over or beside the picture, so they need no new frame.
Scene drawn_part(Scene scene) {
  scene.presentation = {};
  scene.viewpoints.clear();
  scene.fingerprints.clear();
  scene.lab.schedule.clear();
  scene.lab.stepping = {};
  scene.lab.depths = Lab().depths;
  return scene;
}

bool moves_points(const FramePlan& before, const FramePlan& now) {
  const Scene &a = before.scene, &b = now.scene;
  return before.model != now.model || before.size != now.size || a.camera != b.camera || a.look != b.look ||
         a.lab.block_size != b.lab.block_size || a.lab.order != b.lab.order || a.lab.seed != b.lab.seed ||
         a.kernel.text != b.kernel.text;
}

/// These settings decide how much memory a frame takes. The window's size is left out, since it changes with
/// every drag.
auto memory_demand_of(const FramePlan& plan) {
  const Scene& s = plan.scene;
  return std::tie(plan.model, s.size, s.depth_test, s.look.quality, s.lab.view, s.lab.wipe_with, s.lab.panel);
}

bool shows_flicker(const Scene& scene) { return scene.lab.view == LabView::kFlicker; }

/// Flicker counts from run 0, so that its picture can be drawn again from the number of its last run.
bool starts_flicker(const Scene& before, const Scene& now) {
  return shows_flicker(now) &&
         (!shows_flicker(before) || before.depth_test != now.depth_test || before.lab.run != now.lab.run);
}

bool wants_check(const FrameRequest& request, bool compares_runs, bool repeats) {
  const Scene& scene = request.scene;
  if (scene.blends(scene.depth_test)) return false;
  if (request.count_once || scene.races() || compares_runs || scene.lab.panel == LabPanel::kInspector)
    return true;
  // Where counting slows a frame down, it waits until the picture stands still.
  return request.shows_count && counts_automatically(*request.model, request.abilities) &&
         (request.abilities.frames_are_cheap || (request.settled && repeats));
}

/// Chooses the numbers of the runs to draw. Returns whether the race runs again.
bool plan_runs(FramePlan& plan, const FramePlan* before, const FrameRequest& request, bool compares_runs) {
  const Scene& scene = request.scene;
  // A level's race stands still, or simulating it would take every core from a student who is only typing.
  const bool is_backdrop = !scene.kernel.level.empty() && request.abilities.simulates_races;
  const bool frozen = request.frozen || is_backdrop || scene.lab.run.given ||
                      scene.lab.panel == LabPanel::kInspector || scene.lab.panel == LabPanel::kStepper;
  const bool reruns = request.run_again || (!frozen && (scene.races() || compares_runs));
  const bool is_new = before == nullptr || starts_flicker(before->scene, scene);
  const bool restarts = is_new || plan.moves;
  const uint64_t next = restarts ? 0 : before->options.run + (reruns && plan.repeats ? 1 : 0);
  plan.options.run = static_cast<uint64_t>(scene.lab.run.value_or(0, static_cast<double>(next)));
  plan.first_run = restarts && shows_flicker(scene) ? 0 : plan.options.run;
  // The renderer decides whether it can reuse its Z-buffer, as it can when only the background changes.
  plan.options.frozen = frozen && !reruns && !is_new && plan.first_run == plan.options.run &&
                        (!scene.lab.run.given || plan.options.run == before->options.run);
  return reruns && !scene.lab.run.given;
}

}  // namespace

bool counts_automatically(const Model& model, const Abilities& abilities) {
  return model.cloud->is_complete && model.cloud->size() <= abilities.live_points;
}

Size requested_size(const FramePlan* shown, const FrameRequest& request) {
  if (const std::optional<Size> photo = photo_size(request.scene, request.model))
    return request.scene.size_or(*photo);
  // A frozen frame keeps its size, or opening a panel beside it would run the race again.
  const bool keeps_size =
      request.frozen && request.scene.is_cloud() && shown != nullptr && shown->scene.is_cloud();
  return request.scene.size_or(keeps_size ? shown->size : request.room);
}

std::optional<FramePlan> plan_frame(const std::optional<LastFrame>& last, const FrameRequest& request) {
  const Scene& scene = request.scene;
  if (scene.is_cloud() && request.model == nullptr) return std::nullopt;
  const FramePlan* before = last ? &last->plan : nullptr;
  FramePlan plan{drawn_part(scene), request.model, requested_size(before, request)};
  plan.moves = before == nullptr || moves_points(*before, plan);
  plan.repeats = before != nullptr && !plan.moves && plan.scene == before->scene;
  plan.changes_memory_demand = before != nullptr && memory_demand_of(plan) != memory_demand_of(*before);
  const bool failed = last && last->failed, checked = last && last->checked;
  if (failed && is_current(last->plan, request) && !request.run_again && !request.count_once)
    return std::nullopt;
  if (!scene.is_cloud()) return plan.repeats ? std::nullopt : std::optional(plan);

  const bool compares_runs = shows_flicker(scene) || scene.lab.panel == LabPanel::kPlot;
  const bool reruns = plan_runs(plan, before, request, compares_runs);
  plan.options.count = true;
  plan.options.check = wants_check(request, compares_runs, plan.repeats);
  plan.options.may_thin = !plan.repeats;
  // The table takes many frames, so the picture comes first.
  plan.compares_methods = scene.lab.panel == LabPanel::kTable && !request.has_table && plan.repeats;
  plan.depths = to_depths(scene.lab.depths);
  plan.runs_five_threads =
      scene.lab.panel == LabPanel::kHistogram && request.five_thread_depths != plan.depths;
  const bool is_needed = !plan.repeats || reruns || plan.compares_methods || plan.runs_five_threads ||
                         (plan.options.check && !checked) || (last && last->is_thinned && request.is_idle);
  return is_needed ? std::optional(plan) : std::nullopt;
}

bool is_current(const FramePlan& plan, const FrameRequest& request) {
  Scene requested = drawn_part(request.scene);
  requested.time = plan.scene.time;
  return plan.model == request.model && plan.size == requested_size(&plan, request) &&
         plan.scene == requested;
}

bool should_abandon(const FramePlan& running, const FrameRequest& request, double seconds) {
  if (is_current(running, request)) return false;
  if (running.repeats) return true;
  // A drag, or a run of wheel notches, would show nothing if each step threw away the frame before it.
  constexpr double kDuringAGesture = 3, kBetweenCameraMoves = 0.5;
  if (!request.settled) return seconds > kDuringAGesture;
  FramePlan moved = running;
  moved.scene.camera = request.scene.camera;
  // A cloud that gains points faster than it is drawn would show nothing either.
  const bool is_still_loading = running.model != nullptr && !running.model->cloud->is_complete &&
                                request.model != nullptr && !request.model->cloud->is_complete;
  if (is_still_loading) moved.model = request.model;
  if (is_still_loading && running.scene.camera == request.scene.camera && is_current(moved, request))
    return false;
  return !is_current(moved, request) || seconds > kBetweenCameraMoves;
}

}  // namespace pixelrace
