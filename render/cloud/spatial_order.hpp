#pragma once

#include <glm/vec3.hpp>
#include <span>

#include "cuda/base/basics.hpp"
#include "render/core/big_array.hpp"

namespace pixelrace {

/// The points' indices, arranged so that each run of 64 and each run of 2048 is compact.
BigArray<uint32_t> spatial_order(std::span<const Point> points, const glm::dvec3& scale);

}  // namespace pixelrace
