#pragma once

#include "cuda/device/buffer.hpp"
#include "cuda/device/runtime.hpp"

namespace pixelrace {

/// The tuned atomic depth test on the GPU. It keeps nothing from one frame to the next but scratch space.
class ClusterDrawer {
 public:
  ClusterDrawer(Backend& backend, const Stream& stream);
  void draw(const ClusterArrays& clusters, const Projection& projection, Cell* cells);

 private:
  const Stream& stream_;
  Buffer<uint32_t> scratch_;
  unsigned multiprocessors_;
};

}  // namespace pixelrace
