// Changes to a scene that several flags, keys or controls share.
#pragma once

#include "render/scene/scene.hpp"

namespace pixelrace {

/// Lets the preset place the camera again.
inline void forget_pose(CameraSettings& camera) {
  camera.eye = camera.target = camera.up = {};
  camera.extrinsic = {};
}

/// What the toggle sets against `atomic`.
inline DepthTest racing_side(const Scene& scene) {
  return scene.kernel.text.empty() || !scene.kernel.has_task() ? kNaiveTest : kOwnTest;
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

/// The scene draws with `kernel`, if that has the task.
inline void use_kernel(Scene& scene, const OwnKernel& kernel) {
  if (kernel.text != scene.kernel.text) restart_stepper(scene.lab);
  if (kernel.grid != scene.kernel.grid || kernel.block != scene.kernel.block) scene.lab.stepping = {};
  scene.kernel = kernel;
  if (kernel.has_task()) return choose_depth_test(scene, kOwnTest);
  if (scene.depth_test == kOwnTest) scene.depth_test = kAtomicTest;
  if (scene.lab.wipe_with == kOwnTest) scene.lab.wipe_with = kNaiveTest;
}

/// A file's kernel takes the place of the scene's own, in the editor, and is launched as that was.
inline void open_kernel(Scene& scene, const OwnKernel& read) {
  OwnKernel kernel = scene.kernel;
  kernel.text = read.text, kernel.name = read.name, kernel.file = read.file,
  kernel.is_trusted = read.is_trusted;
  use_kernel(scene, kernel);
  scene.kind = SceneKind::kCloud;
  if (scene.lab.panel == LabPanel::kNone) scene.lab.panel = LabPanel::kSource;
}

}  // namespace pixelrace
