// The tuned atomic depth test on the CPU. Each thread owns a band of rows at a time, so it needs no atomics,
// and the band stays in its cache.
#pragma once

#include <vector>

#include "cuda/device/backend.hpp"

namespace pixelrace {

class ClusterBands {
 public:
  void draw(const TileBatch& batch, Cell* cells, bool clears, Progress& progress);

 private:
  struct Visible {
    float nearest;
    uint32_t tile, group;
    int top, bottom;
  };

  std::vector<Visible> visible_;
};

}  // namespace pixelrace
