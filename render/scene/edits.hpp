// Changes to a scene that several flags, keys or controls share.
#pragma once

#include "render/scene/scene.hpp"
#include "render/tasks/free_launch.hpp"

namespace pixelrace {

/// Lets the preset place the camera again.
inline void forget_pose(CameraSettings& camera) {
  camera.eye = camera.target = camera.up = {};
  camera.extrinsic = {};
  // An old scene has this only to keep its view.
  if (camera.stretch == to_setting(glm::dvec3(1))) camera.stretch = {};
}

/// One that had no clip box or no profile turns them off, and does not lose them.
inline void go_to(Scene& scene, const Viewpoint& viewpoint) {
  scene.camera = viewpoint.camera;
  if (viewpoint.clip && scene.clip.exists()) scene.clip.is_on = false;
  if (viewpoint.clip && viewpoint.clip->exists()) scene.clip = *viewpoint.clip;
  if (scene.profile.line.given) scene.profile.is_on = false;
  if (viewpoint.profile && viewpoint.profile->line.given) scene.profile = *viewpoint.profile;
}

/// What the toggle sets against `atomic`.
inline DepthTest racing_side(const Scene& scene) {
  return scene.kernel.text.empty() || !scene.kernel.is_depth_test() ? kNaiveTest : kOwnTest;
}

inline DepthTest opposite_test(const Scene& scene) {
  return is_racy(scene.depth_test) ? kAtomicTest : racing_side(scene);
}

/// The moves were those of another kernel.
inline void restart_stepper(Lab& lab) {
  lab.schedule.clear();
  lab.stepping.moves.clear();
}

/// A wipe between a test and itself would show nothing.
inline void contrast_wipe(Scene& scene) {
  if (scene.lab.view == LabView::kWipe && scene.lab.wipe_with == scene.depth_test)
    scene.lab.wipe_with = opposite_test(scene);
}

/// A wipe swaps its sides rather than show one test on both.
inline void choose_depth_test(Scene& scene, DepthTest test) {
  if (!scene.kernel.has_task()) {
    scene.kernel.grid.clear();
    scene.lab.stepping = {};
  }
  if (test == scene.depth_test) return;
  if (scene.lab.view == LabView::kWipe && scene.lab.wipe_with == test) scene.lab.wipe_with = scene.depth_test;
  scene.depth_test = test;
  restart_stepper(scene.lab);
}

/// For when the scene's kernel is no depth test.
inline void use_built_in_tests(Scene& scene) {
  if (scene.depth_test == kOwnTest) scene.depth_test = kAtomicTest;
  if (scene.lab.wipe_with == kOwnTest) scene.lab.wipe_with = kNaiveTest;
}

/// The scene draws with `kernel`, if that has the task.
inline void use_kernel(Scene& scene, const OwnKernel& kernel) {
  if (kernel.text != scene.kernel.text) restart_stepper(scene.lab);
  const OwnKernel& before = scene.kernel;
  if (kernel.task != before.task ||
      (!kernel.task && (kernel.grid != before.grid || kernel.block != before.block)))
    scene.lab.stepping = {};
  scene.kernel = kernel;
  if (kernel.is_depth_test()) return choose_depth_test(scene, kOwnTest);
  use_built_in_tests(scene);
}

/// The scene in which a kernel of this task draws. Null is the zbuffer task.
inline SceneKind kind_of(const emu::TaskPtr& task) {
  if (!task) return SceneKind::kCloud;
  if (task->is_built_in && task->name == Line::kName) return SceneKind::kLine;
  return task->is_built_in && task->name == Ripple::kName ? SceneKind::kRipple : SceneKind::kTask;
}

inline Size size_of(const emu::Task& task) {
  const std::array<uint32_t, 3> sides = emu::parse_dimensions(task.size).sides;
  return {static_cast<int>(sides[0]), static_cast<int>(sides[1])};
}

/// A file's kernel takes the place of the scene's own, in the editor. If it is of the same task, it is
/// launched as that was.
inline void open_kernel(Scene& scene, const OwnKernel& read) {
  const bool stays = read.task == scene.kernel.task && (read.task ? scene.draws_task() : scene.is_cloud());
  OwnKernel kernel = read.task == scene.kernel.task ? scene.kernel : read;
  kernel.text = read.text;
  kernel.name = read.name;
  kernel.file = read.file;
  kernel.is_trusted = read.is_trusted;
  use_kernel(scene, kernel);
  if (const SceneKind kind = kind_of(read.task); !stays && (kind != scene.kind || kind == SceneKind::kTask)) {
    if (read.task || scene.kind == SceneKind::kTask) scene.size = {};
    if (kind == SceneKind::kTask) scene.set_size(size_of(*read.task));
    scene.kind = kind;
  }
  if (scene.panel() == LabPanel::kNone) scene.lab.panel = LabPanel::kSource;
}

/// The line or the ripple goes back to its built-in kernel, and a cloud to a built-in depth test.
inline void drop_kernel(Scene& scene) {
  use_built_in_tests(scene);
  scene.kernel = {};
  scene.lab.stepping = {};
  scene.lab.panel = LabPanel::kNone;
  scene.lab.view = LabView::kImage;
  scene.presentation.overlay = ThreadOverlay::kNone;
}

}  // namespace pixelrace
