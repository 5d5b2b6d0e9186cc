#pragma once

#include <fmt/format.h>

#include "render/core/statistics.hpp"
#include "render/frame/renderer.hpp"
#include "render/scene/edits.hpp"

namespace pixelrace {

struct MethodResult {
  DepthTest test;
  bool simulated;
  Tally tally;
  /// The median of a few frames.
  double ms;
};

struct MethodTable {
  std::string device;
  std::vector<MethodResult> rows;
  /// These say why some tests have no row.
  std::vector<std::string> failures;

  std::string to_csv() const {
    std::string csv =
        "depth_test,simulated,covered_pixels,wrong_pixels,lost_updates,mismatches,torn_colours,ms,device\n";
    for (const auto& [test, simulated, tally, ms] : rows) {
      csv += fmt::format("{},{},{},{},{},{},{},{:.4f},\"{}\"\n", name_of(test), simulated, tally.covered,
                         tally.wrong(), tally.lost_updates, tally.mismatches, tally.torn, ms, device);
    }
    return csv;
  }
};

/// Runs every depth test on the scene's view.
inline MethodTable compare_methods(Renderer& renderer, Scene scene, const ModelPtr& model, Size size) {
  scene.lab.view = LabView::kImage;
  scene.look.quality = Quality::kExact;
  MethodTable table{.device = renderer.backend().abilities().device};
  std::vector<double> times(renderer.backend().abilities().frames_are_cheap ? 7 : 1);
  const bool has_own = racing_side(scene) == kOwnTest;
  for (size_t index = 0; index < kBuiltInTests + (has_own ? 1 : 0); ++index) {
    scene.depth_test = static_cast<DepthTest>(index);
    // The checked frame also warms up the kernel and its buffers.
    try {
      renderer.draw(scene, model, size, {.check = true});
    } catch (const emu::KernelError& error) {
      table.failures.push_back(fmt::format("{}: {}", name_of(scene.depth_test), error.what()));
      continue;
    }
    const Frame checked = renderer.frame();
    for (double& ms : times) {
      renderer.draw(scene, model, size);
      ms = renderer.frame().ms;
    }
    table.rows.push_back({scene.depth_test, checked.simulated, checked.tally, median(times)});
  }
  return table;
}

}  // namespace pixelrace
