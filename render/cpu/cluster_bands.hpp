// The tuned atomic depth test on the CPU. Each thread owns a band of rows at a time, so it needs no atomics,
// and the band stays in its cache.
#pragma once

#include <functional>
#include <vector>

#include "cuda/device/backend.hpp"

namespace pixelrace {

class ClusterBands {
 public:
  /// Gives a number below 2^32 - 1 for a point of one of the batch's tiles. Any thread calls it.
  using PointNumbers = std::function<uint32_t(size_t tile, size_t point)>;

  /// With `numbers`, a cell holds its point's number in place of a colour.
  void draw(const TileBatch& batch, Cell* cells, bool clears, Progress& progress,
            const PointNumbers& numbers = {});

 private:
  struct Visible {
    float nearest;
    uint32_t tile, group;
    int top, bottom;
  };

  std::vector<Visible> visible_;
};

}  // namespace pixelrace
