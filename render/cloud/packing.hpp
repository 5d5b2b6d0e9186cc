#pragma once

#include "cuda/base/progress.hpp"
#include "cuda/kernels/clusters/layout.hpp"
#include "render/cloud/paint.hpp"

namespace pixelrace {

/// The arrays that ClusterArrays points into.
struct PackedCloud {
  BigArray<Group> groups;
  BigArray<Leaf> leaves;
  BigArray<Float3> seeds;
  BigArray<uint8_t> positions;
  BigArray<uint8_t> colours;

  ClusterArrays arrays() const {
    return {groups.data(),    static_cast<uint32_t>(groups.size()),
            leaves.data(),    seeds.data(),
            positions.data(), colours.data()};
  }
  size_t bytes() const {
    return groups.size() * sizeof(Group) + leaves.size() * sizeof(Leaf) + seeds.size() * sizeof(Float3) +
           positions.size() + colours.size();
  }
};

/// `order` comes from spatial_order. Each leaf's part of it is rearranged to match the packed points.
PackedCloud pack(const PointCloud& cloud, const Paint& paint, BigArray<uint32_t>& order, Progress& progress);

}  // namespace pixelrace
