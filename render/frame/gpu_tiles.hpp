#pragma once

#include <map>
#include <mutex>

#include "cuda/device/buffer.hpp"
#include "render/cloud/tile.hpp"

namespace pixelrace {

/// A tile's drawn bytes in a GPU's memory. They never change, so back ends on one GPU can share them.
class GpuTile {
 public:
  GpuTile(std::shared_ptr<Backend> backend, TilePtr tile)
      : backend_(std::move(backend)), tile_(std::move(tile)) {
    buffer_.mirror(tile_->drawn_bytes());
  }
  const uint8_t* data() const { return buffer_.data(); }

 private:
  std::shared_ptr<Backend> backend_;
  TilePtr tile_;
  Buffer<uint8_t> buffer_{*backend_};
};

using GpuTilePtr = std::shared_ptr<const GpuTile>;

/// Lists the tiles that one back end has uploaded, so that others can find them from any thread.
class SharedGpuTiles {
 public:
  explicit SharedGpuTiles(int memory) : memory_(memory) {}

  /// Gives null unless the tile is listed, and that back end can read it.
  GpuTilePtr find(const Tile& tile, const Backend& backend) const {
    const std::lock_guard lock(mutex_);
    const auto found = listed_.find(&tile);
    return found != listed_.end() && backend.abilities().memory == memory_ ? found->second.lock() : nullptr;
  }

  void list(const Tile& tile, const GpuTilePtr& mirror) {
    const std::lock_guard lock(mutex_);
    listed_[&tile] = mirror;
  }
  void forget(const Tile& tile) {
    const std::lock_guard lock(mutex_);
    listed_.erase(&tile);
  }

 private:
  int memory_;
  mutable std::mutex mutex_;
  std::map<const Tile*, std::weak_ptr<const GpuTile>> listed_;
};

}  // namespace pixelrace
