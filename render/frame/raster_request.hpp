#pragma once

#include <memory>

#include "cuda/device/backend.hpp"
#include "render/camera/camera.hpp"

namespace pixelrace {

/// One way of finding each pixel's nearest point.
struct RasterRequest {
  CameraView sight;
  DepthTest test = kAtomicTest;
  /// Averages the front points; only the test that draws clusters does.
  bool blend = false;
  int block_size = 256;
  PointOrder order = PointOrder::kFile;
  uint64_t seed = 1;
  /// Of kOwnTest alone.
  std::shared_ptr<const emu::Module> module;
  /// It runs on the machine even where there is a GPU.
  bool is_emulated = false;
  /// Tiles that the back end has no room for may be drawn thinly.
  bool may_thin = false;

  /// For the passes over pixels, to which all sites are alike.
  View view() const { return sight.view_of({}); }
  bool operator==(const RasterRequest&) const = default;
};

}  // namespace pixelrace
