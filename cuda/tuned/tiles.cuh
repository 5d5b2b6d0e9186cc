// How the kernels find a group, and the projection for it.
#pragma once

#include "cuda/kernels/clusters/cull.hpp"

namespace pixelrace {

struct DeviceTiles {
  const ClusterArrays* tiles;
  uint32_t count;
  /// The most that any tile has, rounded up to whole blocks of the culling kernels.
  uint32_t groups_each;
  /// Null if there is only `first_site`.
  const Projection* sites;
  Projection first_site;
  /// Here too, which spares a small cloud one wait for memory.
  ClusterArrays first_tile;

  __device__ __forceinline__ const Projection& site_of(const ClusterArrays& tile) const {
    return sites != nullptr ? sites[tile.site] : first_site;
  }
};

/// With one site, which is usual, the drawing kernels have its numbers as constants and know its lens.
enum class Sites { kOnePerspective, kOneOrthographic, kSeveral };

template <Sites kSites>
__device__ __forceinline__ Projection projection_for(const DeviceTiles& tiles, uint32_t site) {
  Projection projection = tiles.first_site;
  if constexpr (kSites == Sites::kSeveral) {
    const Projection& own = tiles.sites[site];
    projection.to_x = own.to_x, projection.to_y = own.to_y, projection.to_depth = own.to_depth;
    projection.anchor = own.anchor, projection.clip_min = own.clip_min, projection.clip_max = own.clip_max;
  } else {
    projection.orthographic = kSites == Sites::kOneOrthographic;
  }
  return projection;
}

}  // namespace pixelrace
