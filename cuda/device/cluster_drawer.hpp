#pragma once

#include "cuda/device/buffer.hpp"
#include "cuda/device/runtime.hpp"

namespace pixelrace {

struct DeviceTiles;
struct VisibleGroups;

/// The tuned kernels on the GPU. Nothing that it keeps from one frame to the next depends on the camera.
class ClusterDrawer {
 public:
  ClusterDrawer(Backend& backend, const Stream& stream);
  void draw(const TileBatch& batch, Cell* cells, bool clears);
  void sum_front_points(const TileBatch& batch, const Cell* centres, ColourSum* sums);

 private:
  DeviceTiles send(const TileBatch& batch);
  /// Clears `cells` too, unless they are null.
  VisibleGroups list_visible(const DeviceTiles& tiles, Cell* cells);

  const Stream& stream_;
  std::vector<ClusterArrays> sent_;
  Buffer<ClusterArrays> tiles_;
  Buffer<Projection> sites_;
  Buffer<uint32_t> scratch_;
  /// It holds ListCounters.
  Buffer<uint8_t> counters_;
  unsigned multiprocessors_;
  bool overlaps_ = false;
  /// The kernel that reads a list empties its bins. This is false at first, and after a launch has failed.
  bool bins_are_empty_ = false;
};

}  // namespace pixelrace
