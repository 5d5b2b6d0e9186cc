#pragma once

#include "render/scene/scene.hpp"

namespace pixelrace {

/// What the scene's task is given for a picture of this size. The line and the ripple lend it their own
/// settings. Throws UsageError.
inline TaskSetup setup_of(const Scene& scene, Size size) {
  TaskSetup setup = setup_with(scene.kernel.task->definition(), scene.kernel.overrides());
  const auto lend = [&](const char* name, double value) {
    if (const auto found = setup.values.find(name); found != setup.values.end()) found->second = value;
  };
  lend("width", size.width);
  lend("height", size.height);
  lend("time", scene.time);
  if (scene.kind == SceneKind::kLine) {
    const auto [x0, y0, x1, y1] =
        std::get<Line::Settings>(scene.pixel_settings).ends(size.width, size.height);
    lend("x0", x0);
    lend("y0", y0);
    lend("x1", x1);
    lend("y1", y1);
  } else if (scene.kind == SceneKind::kRipple) {
    const auto& ripple = std::get<Ripple::Settings>(scene.pixel_settings);
    const auto [x, y] = ripple.middle(size.width, size.height);
    lend("cx", x);
    lend("cy", y);
    lend("wavelength", ripple.wavelength);
    lend("speed", ripple.speed);
  }
  return setup;
}

}  // namespace pixelrace
