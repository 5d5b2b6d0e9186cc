#pragma once

#include <atomic>
#include <mutex>

#include "render/cloud/layer.hpp"
#include "render/cloud/spatial_order.hpp"

namespace pixelrace {

/// Turns points into tiles, for any number of threads at once.
class Tiler {
 public:
  /// With `on_gpu`, large tiles are packed there for as long as that works.
  explicit Tiler(bool on_gpu, PackingOrder order = PackingOrder::kSpatial) : order_(order), on_gpu_(on_gpu) {}

  /// Points with one origin, and their rows as a Tile has them.
  struct Input {
    Site site;
    std::span<const Point> points;
    std::span<const uint32_t> rows;
    uint32_t first_row = 0;
    bool has_colour = false, geographic = false, may_use_gpu = true;
  };

  void add_tiles(const Input& input, Store& store, std::vector<TilePtr>& tiles);
  /// The same for a piece, which is used up. Its rows must be set, and the rest is filled in.
  std::vector<TilePtr> tiles_of(PointCloud cloud, bool may_use_gpu, Store& store, Piece& piece);

  /// What the points and their packing take meanwhile.
  static constexpr size_t kBytesAPoint = 40;

 private:
  /// What one thread needs. They are kept, since their memory is slow to come by.
  struct Scratch {
    std::unique_ptr<Packer> gpu;
    BigArray<uint8_t> block;
  };

  Bytes pack(std::span<const Point> points, const Packer::Scale& scale, const TileLayout& layout,
             bool may_use_gpu, Store& store);

  PackingOrder order_;
  std::atomic<bool> on_gpu_;
  std::mutex mutex_;
  std::vector<Scratch> idle_;
};

}  // namespace pixelrace
