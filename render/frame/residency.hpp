#pragma once

#include "render/frame/gpu_tiles.hpp"
#include "render/model/model.hpp"

namespace pixelrace {

/// Keeps as many of a model's tiles in a back end's memory as fit, and streams the others through it.
class Residency {
 public:
  explicit Residency(std::shared_ptr<Backend> backend) : owner_(std::move(backend)), backend_(*owner_) {}

  /// Tiles that the last model had too stay where they are. Null frees all.
  void set_model(const ModelPtr& model);
  /// Uploads and colours the tiles that fit, those in view first. An interactive frame swaps only a few.
  void update(std::span<const Projection> sites, bool is_interactive);
  /// Evicts half of the tiles, for a frame that needs the memory. Returns false if there were none.
  bool make_room();

  std::span<const PaintedTile> resident() const { return resident_; }
  /// Gives the numbers of the tiles in view that are not resident.
  std::span<const size_t> absent() const { return absent_; }
  /// Gives any tile. One that is not resident lasts until the next such call.
  PaintedTile fetch(size_t tile);
  /// Gives one point for each leaf of an absent tile.
  std::span<const Point> preview(size_t tile);

  std::shared_ptr<const SharedGpuTiles> gpu_tiles() const { return gpu_tiles_; }
  /// Tiles that are found in this list need no upload.
  void offer(std::shared_ptr<const SharedGpuTiles> gpu_tiles) { offered_ = std::move(gpu_tiles); }
  /// An interactive frame uploads at most this many tiles, so that it stays fluid.
  static constexpr size_t kTilesPerInteractiveFrame = 4;

 private:
  /// `buffer` holds a tile's colours, and after them the field that they were made from.
  struct Colours {
    explicit Colours(Backend& backend) : buffer(backend), masks(backend) {}

    void release() {
      buffer.release();
      masks.release();
      values = masks_of = {};
      painter.reset();
    }
    Buffer<uint8_t> buffer;
    /// Holding the values keeps their address from being reused, so that it identifies them.
    Bytes values;
    std::optional<Painter> painter;
    Buffer<LeafMask> masks;
    Bytes masks_of;
  };

  struct Slot {
    Slot(Backend& backend, TilePtr own) : tile(std::move(own)), colours(backend), preview(backend) {}
    TilePtr tile;
    GpuTilePtr on_gpu;
    Colours colours;
    Buffer<Point> preview;
    bool has_preview = false, is_in_view = false;
  };

  bool is_on_host() const { return backend_.abilities().works_in_host_memory(); }
  size_t bytes_for(size_t tile) const;
  size_t bytes_held() const;
  size_t room();
  void update_on_host();
  void upload_tiles(bool is_interactive);
  /// Returns false if the memory was not there after all.
  bool make_resident(size_t tile);
  void evict(Slot& slot);
  /// Gives the tile's painter, with its values and its table where the back end can read them.
  Painter send_painter(size_t tile, Colours& colours);
  const LeafMask* send_masks(size_t tile, Colours& colours);
  PaintedTile painted(size_t tile, const uint8_t* drawn, Colours& colours);

  std::shared_ptr<Backend> owner_;
  Backend& backend_;
  ModelPtr model_;
  std::vector<std::unique_ptr<Slot>> slots_;
  std::vector<PaintedTile> resident_;
  std::vector<size_t> absent_, uploaded_;
  /// This is lowered after a frame has found too little memory beside the tiles.
  size_t most_bytes_ = SIZE_MAX;
  std::shared_ptr<SharedGpuTiles> gpu_tiles_ = std::make_shared<SharedGpuTiles>(backend_.abilities().memory);
  std::shared_ptr<const SharedGpuTiles> offered_;

  Buffer<Rgb> table_{backend_};
  const Rgb* table_of_ = nullptr;
  Buffer<uint8_t> streamed_{backend_};
  Colours streamed_colours_{backend_};
};

}  // namespace pixelrace
