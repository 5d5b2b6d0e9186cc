#pragma once

#include "cuda/device/buffer.hpp"

namespace pixelrace {

/// The tuned atomic depth test on the GPU. It keeps nothing from one frame to the next but scratch space.
class ClusterDrawer {
 public:
  explicit ClusterDrawer(Backend& backend);
  void draw(const ClusterArrays& clusters, const Projection& projection, Cell* cells);

 private:
  Buffer<uint32_t> scratch_;
  unsigned multiprocessors_;
};

}  // namespace pixelrace
