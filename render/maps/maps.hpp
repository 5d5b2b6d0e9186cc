// Depth and index maps of a caller's arrays. Every pointer is into the mapper's memory.
#pragma once

#include <string>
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

/// How many checksums tell whether the arrays of a projection have changed. They cover the points unless
/// those are a sorted copy, and the cameras if a matrix is on a GPU: those on the host are cheap to copy.
size_t checksums_for(size_t loose_points, const GivenCameras& cameras);

/// An image of each for each camera. `checksums` may be null.
void draw_maps(Mapper& mapper, MapPoints points, const GivenCameras& cameras, int point_size, float* depths,
               int64_t* indices, uint32_t* checksums);

/// Throws Error unless the arrays are as they were for draw_maps. It waits for the mapper. If that is
/// capturing, a change fails an assert on the GPU instead.
void compare_checksums(Mapper& mapper, const PointList& points, const GivenCameras& cameras,
                       const uint32_t* checksums);

/// `rows` flags for each camera. A sorted copy has fewer points than that if some were not finite.
void mark_visible(Mapper& mapper, const PointList& points, size_t rows, const GivenCameras& cameras,
                  const Matrices& depths, float tolerance, bool* visible);

/// For each camera, why no point lands in its image; empty if one does. It waits for the mapper.
std::vector<std::string> reasons_for_empty_maps(Mapper& mapper, const PointList& points, size_t rows,
                                                const GivenCameras& cameras, int point_size);

/// There may be one camera for all of the `images`.
void unproject_maps(Mapper& mapper, const Matrices& depths, size_t images, const GivenCameras& cameras,
                    PlaceArray places);

/// The finite points of an array in k-d order, in the memory of the mapper that made it.
class SortedCopy {
 public:
  /// It waits for the mapper, so that any stream may use the copy.
  SortedCopy(Mapper& mapper, const PointList& given);

  const MapPoints& points() const { return points_; }
  /// Copies the points back to their rows, with NaN in those that were not finite.
  void restore(Mapper& mapper, size_t rows, void* places) const;

 private:
  MapperMemory sorted_, bounds_, sketches_;
  MapPoints points_;
};

}  // namespace pixelrace
