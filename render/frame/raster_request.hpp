#pragma once

#include <memory>

#include "cuda/device/backend.hpp"
#include "render/camera/camera.hpp"

namespace pixelrace {

/// One way of finding each pixel's nearest point.
struct RasterRequest {
  CameraView camera_view;
  DepthTest test = kAtomicTest;
  /// The points near the front are averaged. Only the test that draws clusters can do that.
  bool blend = false;
  int block_size = 256;
  PointOrder order = PointOrder::kFile;
  uint64_t seed = 1;
  /// Only kOwnTest has a module.
  std::shared_ptr<const emu::Module> module;
  /// The test runs on the emulator even where there is a GPU.
  bool is_emulated = false;
  /// Tiles that the back end has no room for may be drawn with one point for each leaf.
  bool may_thin = false;

  bool distorts() const { return camera_view.camera.lens.distorts(); }
  /// This view suits the passes over pixels, to which all sites are alike.
  View view() const { return camera_view.view_of({}); }
  bool operator==(const RasterRequest&) const = default;
};

}  // namespace pixelrace
