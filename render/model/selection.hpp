#pragma once

#include "render/model/fields.hpp"
#include "render/model/rules.hpp"

namespace pixelrace {

/// Which of a cloud's points are shown. It is the one way of hiding any, so frames, picks and framing agree.
struct Selection {
  struct OfTile {
    uint32_t count = 0;
    /// A LeafMask for each leaf, or none if the tile's points are all shown or all hidden.
    Bytes masks;
  };

  Selection() = default;
  /// All of them.
  explicit Selection(const Cloud& cloud);

  std::vector<OfTile> tiles;
  uint64_t count = 0;

  bool shows(PointId point) const {
    const OfTile& tile = tiles[point.tile];
    if (tile.masks.empty()) return tile.count > 0;
    return (tile.masks.as<LeafMask>()[point.index / kLeafPoints] >> point.index % kLeafPoints & 1) != 0;
  }
};

/// The points of `from` that pass the rules.
Selection narrowed(const Selection& from, const Rules& rules, const Cloud& cloud, ColumnCache& columns,
                   Progress& progress);

/// Those of a sample of the cloud that are shown or, if they are too few, a sample of the shown points.
/// Neither depends on how the tiles were packed.
std::vector<PointId> sample_of(const Selection& selection, const Cloud& cloud, std::vector<PointId> sample);

}  // namespace pixelrace
