// Changes to a scene that several flags, keys or controls share.
#pragma once

#include "render/scene/scene.hpp"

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
  return scene.kernel.text.empty() || !scene.kernel.task->is_depth_test() ? kNaiveTest : kOwnTest;
}

inline DepthTest opposite_test(const Scene& scene) {
  return is_racy(scene.depth_test) ? kAtomicTest : racing_side(scene);
}

/// The moves were those of another kernel.
inline void restart_stepper(Lab& lab) {
  lab.schedule.clear();
  lab.stepping.moves = {};
}

/// A wipe between a test and itself would show nothing.
inline void contrast_wipe(Scene& scene) {
  if (scene.lab.view == LabView::kWipe && scene.lab.wipe_with == scene.depth_test)
    scene.lab.wipe_with = opposite_test(scene);
}

/// A wipe swaps its sides rather than show one test on both.
inline void choose_depth_test(Scene& scene, DepthTest test) {
  if (scene.kernel.task->takes_a_launch()) {
    scene.kernel.task = zbuffer_task();
    scene.kernel.grid = {};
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
inline void use_kernel(Scene& scene, const KernelRequest& kernel) {
  if (kernel.text != scene.kernel.text) restart_stepper(scene.lab);
  const KernelRequest& before = scene.kernel;
  if (kernel.task != before.task ||
      (!kernel.task->has_picture() && (kernel.grid != before.grid || kernel.block != before.block)))
    scene.lab.stepping = {};
  scene.kernel = kernel;
  if (kernel.task->is_depth_test() && !scene.is_program()) return choose_depth_test(scene, kOwnTest);
  use_built_in_tests(scene);
}

/// Gives the kind of scene in which a kernel of this task draws.
inline SceneKind kind_of(const Task& task) {
  if (!task.has_picture()) return SceneKind::kCloud;
  if (!task.definition().is_built_in) return SceneKind::kTask;
  return task.name() == Line::kName     ? SceneKind::kLine
         : task.name() == Ripple::kName ? SceneKind::kRipple
                                        : SceneKind::kTask;
}

/// Gives the scene the size of its task's picture, if that has one.
inline void use_size_of_task(Scene& scene) {
  if (!scene.kernel.task->has_picture()) return;
  const std::array<uint32_t, 3> sides = parse_dimensions(scene.kernel.task->definition().size).sides;
  scene.set_size({static_cast<int>(sides[0]), static_cast<int>(sides[1])});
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

inline void open_program(Scene& scene, const KernelRequest& read) {
  drop_kernel(scene);
  scene.kind = SceneKind::kProgram;
  scene.kernel = read;
  scene.size = {};
}

/// A program's text is no kernel for any other scene.
inline void leave_program(Scene& scene) {
  if (!scene.is_program()) return;
  drop_kernel(scene);
  scene.kind = SceneKind::kCloud;
}

/// A file's kernel takes the place of the scene's own, in the editor. If it is of the same task, it is
/// launched as that was.
inline void open_kernel(Scene& scene, const KernelRequest& read) {
  leave_program(scene);
  const bool is_same_task = read.named_task() == scene.kernel.named_task();
  const bool stays = is_same_task && (read.task->has_picture() ? scene.draws_task() : scene.is_cloud());
  KernelRequest kernel = is_same_task ? scene.kernel : read;
  kernel.text = read.text;
  kernel.name = read.name;
  kernel.file = read.file;
  kernel.headers = read.headers;
  kernel.is_trusted = read.is_trusted;
  use_kernel(scene, kernel);
  if (const SceneKind kind = kind_of(*read.task);
      !stays && (kind != scene.kind || kind == SceneKind::kTask)) {
    if (read.task->has_picture() || scene.kind == SceneKind::kTask) scene.size = {};
    if (kind == SceneKind::kTask) use_size_of_task(scene);
    scene.kind = kind;
  }
  if (scene.panel() == LabPanel::kNone) scene.lab.panel = LabPanel::kSource;
}

}  // namespace pixelrace
