#pragma once

#include <functional>

#include "render/lab/five_threads.hpp"
#include "render/lab/inspection.hpp"
#include "render/lab/method_table.hpp"

namespace pixelrace {

/// What the race lab's panels learn from the renderer. A new measurement is a member here and a line in
/// measure().
struct LabMeasurements {
  std::optional<MethodTable> table;
  std::optional<FiveThreadResults> five_threads;
  std::optional<Inspection> inspection;
  /// These two are of the scene's own kernel.
  std::vector<emu::Remark> kernel_warnings;
  std::string printed;
  /// A right kernel would have drawn this picture.
  std::shared_ptr<const Image> target;
};

/// These take many frames, so the window runs them only when a panel needs them anew.
struct Experiments {
  bool compares_methods = false;
  /// If they are given, five threads with these depths race for one pixel.
  std::optional<Depths> five_threads;
  uint64_t seed = 1;
  bool draws_target = false;
};

/// Runs the experiments, has `draw` draw the scene's frame, and then looks into that frame.
inline LabMeasurements measure(Renderer& renderer, const Scene& scene, const ModelPtr& model, Size size,
                               const Experiments& experiments, const std::function<void()>& draw) {
  LabMeasurements found;
  if (experiments.five_threads)
    found.five_threads = run_five_threads(renderer.backend(), *experiments.five_threads, experiments.seed);
  if (experiments.compares_methods) found.table = compare_methods(renderer, scene, model, size);
  if (experiments.draws_target && scene.is_cloud()) {
    Scene exact = scene;
    exact.depth_test = kAtomicTest;
    exact.lab = {};
    found.target = std::make_shared<Image>(renderer.render(exact, model, size));
  }
  draw();
  if (experiments.draws_target && scene.draws_task())
    found.target = std::make_shared<Image>(renderer.target_of_task(scene));
  if (scene.panel() == LabPanel::kInspector) found.inspection = inspect(renderer, scene.lab.inspect);
  if (scene.draws_own_kernel()) {
    found.kernel_warnings = renderer.kernel_warnings();
    found.printed = renderer.printed();
  }
  return found;
}

}  // namespace pixelrace
