// Changes to a scene that several flags, keys or controls share.
#pragma once

#include "render/scene/scene.hpp"

namespace pixelrace {

/// Lets the preset place the camera again.
inline void forget_pose(CameraSettings& camera) {
  camera.eye = camera.target = camera.up = {};
  camera.extrinsic = {};
}

inline DepthTest opposite_of(DepthTest test) { return is_racy(test) ? kAtomicTest : kNaiveTest; }

/// A wipe between a test and itself would show nothing.
inline void contrast_wipe(Scene& scene) {
  if (scene.lab.view == LabView::kWipe && scene.lab.wipe_with == scene.depth_test)
    scene.lab.wipe_with = opposite_of(scene.depth_test);
}

/// A wipe swaps its sides rather than show one test on both.
inline void choose_depth_test(Scene& scene, DepthTest test) {
  if (test == scene.depth_test) return;
  if (scene.lab.view == LabView::kWipe && scene.lab.wipe_with == test) scene.lab.wipe_with = scene.depth_test;
  scene.depth_test = test;
  scene.lab.schedule.clear();
}

}  // namespace pixelrace
