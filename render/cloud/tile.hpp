#pragma once

#include <glm/common.hpp>

#include "cuda/kernels/clusters/painter.hpp"
#include "render/cloud/point_cloud.hpp"
#include "render/core/store.hpp"

namespace pixelrace {

/// Points that share an origin: their file coordinates are origin + scale * point. Where a point lands
/// depends on its site and not on its tile, so tiles may be cut in any way.
struct Site {
  glm::dvec3 origin{0}, scale{1};
  /// The bounds of the points, about the origin.
  Float3 low{}, high{};

  glm::dvec3 place_of(const glm::dvec3& local) const { return origin + scale * local; }
  bool shares_origin(const Site& other) const { return origin == other.origin && scale == other.scale; }
  void include(const Site& other) {
    low = narrowed(glm::min(widened(low), widened(other.low)));
    high = narrowed(glm::max(widened(high), widened(other.high)));
  }
};

/// A few million packed points of one file. It never changes.
struct Tile {
  /// The site has the bounds of this tile alone.
  Site site;
  TileLayout layout;
  Bytes block;
  /// The points that were packed had these rows in their file or, if there are none, those from `first_row`
  /// on.
  Bytes rows;
  uint32_t first_row = 0;

  size_t size() const { return layout.points; }
  const uint32_t* order() const { return block.as<uint32_t>(); }
  uint32_t row(size_t point) const {
    return rows.empty() ? first_row + order()[point] : rows.as<uint32_t>()[order()[point]];
  }
  /// What a back end needs of the block: the colours and the shape.
  std::span<const uint8_t> drawn_bytes() const {
    return std::span(block.data(), block.size).subspan(layout.colours());
  }
  /// `drawn` is those bytes, or a copy of them.
  ClusterArrays arrays_in(const uint8_t* drawn) const {
    return ClusterArrays::in(layout, drawn + (layout.leaves() - layout.colours()), drawn);
  }
  /// The tile in its file's own colours.
  PaintedTile unpainted() const {
    return {arrays_in(drawn_bytes().data()),
            layout.has_colours ? Painter() : Painter{.kind = Painter::Kind::kFlat, .flat = kNoColour}};
  }
};

using TilePtr = std::shared_ptr<const Tile>;

/// Visits the number of each leaf for which `meets(box, group)` holds, as it does for its group's own box.
template <class Meets, class Visit>
void for_each_leaf(const ClusterArrays& packed, const Meets& meets, const Visit& visit) {
  for (size_t index = 0; index < packed.group_count; ++index) {
    const Group& group = packed.groups[index];
    if (!meets(group.box, group)) continue;
    for (size_t leaf = index * kGroupLeaves; leaf < (index + 1) * kGroupLeaves; ++leaf) {
      if (packed.mask_of(leaf) != 0 && meets(packed.leaves[leaf].box(group.step), group)) visit(leaf);
    }
  }
}

}  // namespace pixelrace
