#pragma once

#include "render/cloud/layer.hpp"
#include "render/core/image.hpp"

namespace pixelrace {

/// A point of a cloud, by its place in a tile's packed order.
struct PointId {
  uint32_t tile = 0, index = 0;
  bool operator==(const PointId&) const = default;
};

/// Where a layer came from.
struct LayerName {
  /// The index of its input, and that input's whole path.
  size_t input = 0;
  std::string path;
  /// In a file of several scans: its number from 1, and any name that it has.
  size_t scan = 0;
  std::string scan_name;
  /// As short as tells it from the cloud's other layers, such as "tile_3.laz" or "hall.e57#2".
  std::string label;
};

/// The layers that are drawn together. It never changes, so threads and back ends can share it.
struct Cloud : Summary {
  struct Member {
    TilePtr tile;
    uint32_t layer, site;
  };

  /// Unless `whole`, more points are on their way.
  Cloud(std::vector<LayerPtr> parts, StorePtr scratch_store, bool whole = true);

  std::vector<LayerPtr> layers;
  /// One for each layer.
  std::vector<LayerName> names;
  std::vector<Member> tiles;
  /// Files share none, so that one cannot change how another is drawn.
  std::vector<Site> sites;
  /// It keeps the columns that are made later.
  StorePtr scratch;
  bool is_complete;
  /// How many points there were before --points thinned them.
  uint64_t points_in_files;
  /// The source's photograph, or null.
  std::shared_ptr<const Image> photo;

  const Tile& tile(size_t index) const { return *tiles[index].tile; }
  const Layer& layer_of(size_t tile) const { return *layers[tiles[tile].layer]; }
  /// The position is in file coordinates, with every digit that the file has.
  glm::dvec3 position(PointId point) const;
  Rgb own_colour(PointId point) const { return tile(point.tile).unpainted().point(point.index).colour; }
  /// Orders points as their files do.
  uint64_t rank(PointId point) const {
    return uint64_t{tiles[point.tile].layer} << 32 | tile(point.tile).row(point.index);
  }
};

using CloudPtr = std::shared_ptr<const Cloud>;

/// For each name, the layers that answer to it: it is the end of their path or of their folder's, their
/// label, or their scan's name.
std::vector<std::vector<size_t>> layers_named(const Cloud& cloud, std::span<const std::string_view> names);

/// For each size, that many points spread evenly over the files' rows, so that it matters neither how the
/// tiles were packed nor in which order the files came. A cloud that is not complete takes a quicker way, for
/// which it does.
std::vector<std::vector<PointId>> sample_points(const Cloud& cloud, const std::vector<size_t>& sizes);

}  // namespace pixelrace
