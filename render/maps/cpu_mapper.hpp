#pragma once

#include "cuda/device/maps/mapper.hpp"

namespace pixelrace {

std::unique_ptr<Mapper> make_cpu_mapper();

/// kHostDevice gives the CPU's mapper.
inline std::unique_ptr<Mapper> make_mapper(int device, void* stream) {
  return device == kHostDevice ? make_cpu_mapper() : make_cuda_mapper(device, stream);
}

}  // namespace pixelrace
