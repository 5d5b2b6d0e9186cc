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
/// Only the last kind looks at masks, so that a cloud with no filter pays nothing for them.
enum class Sites { kOnePerspective, kOneOrthographic, kSeveral, kAnyMasked };

constexpr __host__ __device__ bool reads_sites(Sites sites) { return sites >= Sites::kSeveral; }

template <Sites kSites>
__device__ __forceinline__ Projection projection_for(const DeviceTiles& tiles, uint32_t site) {
  Projection projection = tiles.first_site;
  if constexpr (reads_sites(kSites)) {
    const Projection& own = tiles.sites[site];
    projection.to_x = own.to_x;
    projection.to_y = own.to_y;
    projection.to_depth = own.to_depth;
    projection.anchor = own.anchor;
  } else {
    projection.orthographic = kSites == Sites::kOneOrthographic;
  }
  return projection;
}

}  // namespace pixelrace
