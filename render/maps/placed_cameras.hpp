#pragma once

#include <vector>

#include "cuda/device/maps/mapper.hpp"

namespace pixelrace {

/// Cameras as a caller gives them. Each stack of matrices is on the host, or else on the mapper's GPU.
struct GivenCameras {
  CameraMatrices matrices;
  bool intrinsics_on_gpu = false, poses_on_gpu = false, coefficients_on_gpu = false;
  uint32_t count = 1;
  int width = 0, height = 0;

  bool any_on_gpu() const { return intrinsics_on_gpu || poses_on_gpu || coefficients_on_gpu; }
  size_t area() const { return static_cast<size_t>(width) * height; }
  PixelRect image() const { return {0, 0, width, height}; }
};

/// A whole sentence.
const char* describe(CameraFlaw flaw);

/// Puts cameras where a mapper's kernels can read them.
class PlacedCameras {
 public:
  /// Throws UsageError for a flaw in a matrix on the host. One on a GPU leaves its camera blind.
  /// `room` is for the views, if the caller has some to spare. `checksums` gets one for each camera, if any
  /// matrix is on a GPU.
  PlacedCameras(Mapper& mapper, const GivenCameras& given, const PixelRect& rect, void* room = nullptr,
                uint32_t* checksums = nullptr);

  const MapCameras& views() const { return views_; }
  const CameraMatrices& matrices();

 private:
  void bring_over(Matrices& matrices, bool& is_on_gpu);

  Mapper& mapper_;
  GivenCameras given_;
  MapCameras views_;
  std::vector<MapperMemory> held_;
};

}  // namespace pixelrace
