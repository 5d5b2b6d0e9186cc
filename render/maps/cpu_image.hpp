// Shares one image among the CPU's cores.
#pragma once

#include "cuda/base/parallel.hpp"
#include "cuda/kernels/maps/point_list.hpp"

namespace pixelrace {

template <class Work>
void share_out(size_t count, size_t grain, bool among_cores, const Work& work) {
  among_cores&& count > grain ? parallel_ranges(count, grain, work) : work(size_t{0}, count);
}

/// Leaves each pixel's nearest point in `cells`.
void draw_image(const MapPoints& points, const MapCameras& view, Cell* cells, size_t cores);

}  // namespace pixelrace
