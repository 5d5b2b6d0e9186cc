#pragma once

#include "cuda/device/maps/mapper.hpp"
#include "cuda/kernels/maps/point_list.hpp"

namespace pixelrace {

std::unique_ptr<Mapper> make_cpu_mapper();

/// kHostDevice gives the CPU's mapper.
inline std::unique_ptr<Mapper> make_mapper(int device, void* stream) {
  return device == kHostDevice ? make_cpu_mapper() : make_cuda_mapper(device, stream);
}

/// Lets the points from `first`, which begins a group, to `end` compete for the cells. If they are `shared`,
/// other threads may too.
void draw_rows(const MapPoints& points, size_t first, size_t end, const MapCameras& view, bool shared,
               Cell* cells);

}  // namespace pixelrace
