// Orders a tile's points in space, and packs them into leaves and groups.
#pragma once

#include <glm/vec3.hpp>
#include <memory>
#include <span>

#include "cuda/base/basics.hpp"
#include "cuda/device/packer.hpp"
#include "render/core/big_array.hpp"

namespace pixelrace {

/// The points' indices, arranged so that each run of 64 and each run of 2048 is compact.
BigArray<uint32_t> spatial_order(std::span<const Point> points, const glm::dvec3& scale);

/// Sorting pays only for points that are drawn more than once. Either order gives the same picture.
enum class PackingOrder : uint8_t { kSpatial, kAsGiven };

/// It packs the same points in the same way every time.
std::unique_ptr<Packer> make_host_packer(PackingOrder order = PackingOrder::kSpatial);

}  // namespace pixelrace
