// Changes to a scene that a flag and a control must make alike.
#pragma once

#include "render/scene.hpp"

namespace pixelrace {

/// Lets the preset place the camera again.
inline void forget_pose(CameraSettings& camera) {
  camera.eye = camera.target = camera.up = {};
  camera.extrinsic = {};
}

/// A wipe between a test and itself would show nothing.
inline void contrast_wipe(Scene& scene) {
  if (scene.lab.view == LabView::kWipe && scene.lab.wipe_with == scene.depth_test)
    scene.lab.wipe_with = is_racy(scene.depth_test) ? DepthTest::kAtomic : DepthTest::kNaive;
}

}  // namespace pixelrace
