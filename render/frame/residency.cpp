#include "render/frame/residency.hpp"

#include "cuda/base/error.hpp"
#include "cuda/base/parallel.hpp"
#include "render/camera/camera.hpp"

namespace pixelrace {
namespace {

/// A GPU hands out large buffers in pages of this size.
constexpr size_t kPageBytes = 2 << 20;
/// A quarter of the memory, up to this much, stays free for frames, streaming and other programs.
constexpr size_t kMostKeptFree = size_t{768} << 20;

/// The host keeps columns of colours for this many points, and colours the rest as it draws them.
constexpr size_t kMostPaintedOnHost = 100'000'000;

size_t in_pages(size_t bytes) {
  return bytes < kPageBytes / 2 ? bytes : blocks_for(bytes, kPageBytes) * kPageBytes;
}

}  // namespace

void Residency::set_model(const ModelPtr& model) {
  const ModelPtr before = std::exchange(model_, model);
  resident_.clear();
  absent_.clear();
  for (const auto& slot : slots_)
    slot->has_preview = slot->has_preview && model != nullptr && model->request == before->request &&
                        model->paint.low == before->paint.low && model->paint.high == before->paint.high;
  if (model != nullptr && before != nullptr && model->cloud == before->cloud) return;
  most_bytes_ = SIZE_MAX;
  std::map<const Tile*, std::unique_ptr<Slot>> old;
  for (std::unique_ptr<Slot>& slot : std::exchange(slots_, {}))
    old.emplace(slot->tile.get(), std::move(slot));
  for (size_t i = 0; model != nullptr && i < model->tiles.size(); ++i) {
    const TilePtr& tile = model->cloud->tiles[i].tile;
    auto kept = old.extract(tile.get());
    slots_.push_back(kept ? std::move(kept.mapped()) : std::make_unique<Slot>(backend_, tile));
  }
  for (const auto& [tile, slot] : old) gpu_tiles_->forget(*tile);
  if (model == nullptr) {
    streamed_.release();
    streamed_colours_.release();
  }
}

size_t Residency::bytes_for(size_t tile) const {
  const Tile& own = *slots_[tile]->tile;
  const Painter& painter = model_->tiles[tile].painter;
  const size_t values = painter.values != nullptr ? model_->paint.columns[tile].values.size : 0;
  return in_pages(own.drawn_bytes().size()) + model_->shown.tiles[tile].masks.size +
         (painter.kind == Painter::Kind::kOwn ? 0 : in_pages(own.layout.colour_bytes() + values));
}

size_t Residency::bytes_held() const {
  size_t bytes = 0;
  for (size_t tile = 0; tile < slots_.size(); ++tile)
    bytes += slots_[tile]->on_gpu != nullptr ? bytes_for(tile) : 0;
  return bytes;
}

size_t Residency::room() {
  const size_t free = backend_.free_memory(), held = bytes_held();
  size_t kept_free = std::min(kMostKeptFree, (free + held) / 4), wanted = 0, previews = 0;
  for (size_t tile = 0; tile < slots_.size(); ++tile) {
    if (slots_[tile]->on_gpu != nullptr) continue;
    wanted += bytes_for(tile);
    if (slots_[tile]->preview.data() == nullptr)
      previews += slots_[tile]->tile->size() / kLeafPoints * sizeof(Point);
  }
  if (wanted + kept_free > free) kept_free += previews;
  return std::min(free - std::min(free, kept_free), most_bytes_ - std::min(most_bytes_, held));
}

bool Residency::make_resident(size_t tile) {
  Slot& slot = *slots_[tile];
  try {
    if (slot.on_gpu == nullptr) {
      slot.on_gpu = std::make_shared<GpuTile>(owner_, slot.tile);
      uploaded_.push_back(tile);
    }
    painted(tile, slot.on_gpu->data(), slot.colours);
    return true;
  } catch (const DeviceMemoryError&) {
    evict(slot);
    return false;
  }
}

void Residency::evict(Slot& slot) {
  gpu_tiles_->forget(*slot.tile);
  slot.on_gpu = nullptr;
  slot.colours.release();
}

void Residency::upload_tiles(bool is_interactive) {
  size_t left = room(), victim = 0;
  uploaded_.clear();
  for (const bool in_view : {true, false}) {
    for (size_t tile = 0; tile < slots_.size(); ++tile) {
      Slot& slot = *slots_[tile];
      if (slot.on_gpu != nullptr || slot.is_in_view != in_view) continue;
      if (offered_ != nullptr) slot.on_gpu = offered_->find(*slot.tile, backend_);
      if (slot.on_gpu != nullptr) continue;
      // Where there is room, the tiles will be wanted anyway. Only swapping them can wait.
      const bool may_swap = in_view && (!is_interactive || uploaded_.size() < kTilesPerInteractiveFrame);
      for (; may_swap && left < bytes_for(tile) && victim < slots_.size(); ++victim) {
        if (slots_[victim]->on_gpu == nullptr || slots_[victim]->is_in_view) continue;
        left += bytes_for(victim);
        evict(*slots_[victim]);
      }
      if (left >= bytes_for(tile)) left = make_resident(tile) ? left - bytes_for(tile) : 0;
    }
  }
  if (uploaded_.empty()) return;
  backend_.finish();  // another stream may read them as soon as they are listed
  for (const size_t tile : uploaded_) gpu_tiles_->list(*slots_[tile]->tile, slots_[tile]->on_gpu);
}

void Residency::update_on_host() {
  if (resident_.size() == slots_.size()) return;
  resident_.clear();
  for (size_t tile = 0, points = 0; tile < slots_.size(); ++tile) {
    Slot& slot = *slots_[tile];
    const bool is_kept = (points += slot.tile->size()) <= kMostPaintedOnHost;
    if (!is_kept) evict(slot);
    resident_.push_back(is_kept ? painted(tile, slot.tile->drawn_bytes().data(), slot.colours)
                                : model_->tiles[tile]);
  }
}

void Residency::update(std::span<const Projection> sites, bool is_interactive) {
  if (is_on_host()) return update_on_host();
  const auto is_absent = [](const std::unique_ptr<Slot>& slot) { return slot->on_gpu == nullptr; };
  // A new colouring may need more memory.
  for (size_t tile = 0; resident_.empty() && tile < slots_.size(); ++tile) {
    if (!is_absent(slots_[tile])) make_resident(tile);
  }
  if (resident_.size() == slots_.size()) return;
  for (size_t tile = 0; tile < slots_.size(); ++tile)
    slots_[tile]->is_in_view = model_->shown.tiles[tile].count > 0 &&
                               may_see(sites[model_->tiles[tile].clusters.site], *slots_[tile]->tile);
  resident_.clear();
  absent_.clear();
  if (std::ranges::any_of(slots_, is_absent)) upload_tiles(is_interactive);
  for (size_t tile = 0; tile < slots_.size(); ++tile) {
    Slot& slot = *slots_[tile];
    if (!is_absent(slots_[tile])) {
      resident_.push_back(painted(tile, slot.on_gpu->data(), slot.colours));
    } else if (slot.is_in_view) {
      absent_.push_back(tile);
    }
  }
}

bool Residency::make_room() {
  const size_t held = bytes_held();
  most_bytes_ = held == 0 ? SIZE_MAX : held / 2;
  resident_.clear();
  for (size_t tile = slots_.size(), left = held; tile-- > 0 && left > most_bytes_;) {
    if (slots_[tile]->on_gpu == nullptr) continue;
    left -= bytes_for(tile);
    evict(*slots_[tile]);
  }
  return held > 0;
}

Painter Residency::send_painter(size_t tile, Colours& colours) {
  Painter painter = model_->tiles[tile].painter;
  const Bytes values = painter.values != nullptr ? model_->paint.columns[tile].values : Bytes();
  const size_t values_at = slots_[tile]->tile->layout.colour_bytes(), sent = is_on_host() ? 0 : values.size;
  if (values.empty() || values.data() != colours.values.data()) {
    colours.values = {};
    uint8_t* memory = colours.buffer.reserve(values_at + sent);
    if (sent > 0) backend_.upload(memory + values_at, values.data(), sent);
    colours.values = values;
  }
  if (is_on_host()) return painter;
  if (painter.table != nullptr && std::exchange(table_of_, nullptr) != painter.table) {
    table_.reserve(class_table().size());
    table_.mirror(
        {painter.table, painter.kind == Painter::Kind::kClasses ? class_table().size() : kColourMapSize});
  }
  if (painter.table != nullptr) table_of_ = painter.table;
  painter.table = table_.data();
  painter.values = colours.buffer.data() + values_at;
  return painter;
}

const LeafMask* Residency::send_masks(size_t tile, Colours& colours) {
  const Bytes& masks = model_->shown.tiles[tile].masks;
  if (masks.empty() || is_on_host()) return masks.as<LeafMask>();
  if (std::exchange(colours.masks_of, {}).data() != masks.data())
    colours.masks.mirror({masks.as<LeafMask>(), masks.size / sizeof(LeafMask)});
  colours.masks_of = masks;
  return colours.masks.data();
}

PaintedTile Residency::painted(size_t tile, const uint8_t* drawn, Colours& colours) {
  const Tile& own = *slots_[tile]->tile;
  const Painter& wanted = model_->tiles[tile].painter;
  PaintedTile ready{own.arrays_in(drawn)};
  ready.clusters.site = model_->tiles[tile].clusters.site;
  ready.clusters.group_count = model_->tiles[tile].clusters.group_count;
  ready.clusters.masks = send_masks(tile, colours);
  if (wanted.kind == Painter::Kind::kOwn) return ready;
  if (colours.painter != wanted) {
    colours.painter.reset();
    const PaintedTile source{ready.clusters, send_painter(tile, colours)};
    backend_.run(PaintPoints{own.layout.padded_points() / 4, source,
                             reinterpret_cast<uint32_t*>(colours.buffer.data())});
    colours.painter = wanted;
  }
  ready.clusters.colours = colours.buffer.data();
  return ready;
}

PaintedTile Residency::fetch(size_t tile) {
  if (is_on_host()) return model_->tiles[tile];
  Slot& slot = *slots_[tile];
  if (slot.on_gpu != nullptr) return painted(tile, slot.on_gpu->data(), slot.colours);
  streamed_colours_.painter.reset();
  return painted(tile, streamed_.mirror(slot.tile->drawn_bytes()), streamed_colours_);
}

std::span<const Point> Residency::preview(size_t tile) {
  Slot& slot = *slots_[tile];
  const size_t count = blocks_for(slot.tile->size(), kLeafPoints);
  if (!slot.has_preview) {
    const PaintedTile& source = model_->tiles[tile];
    BigArray<Point> points(count);
    parallel_each(count, 1024, [&](size_t leaf) {
      const Float3 p = source.clusters.seeds[leaf];
      const size_t point = leaf * kLeafPoints + kSeedPlace;
      points[leaf] = {source.clusters.shows(point) ? p.x : NAN, p.y, p.z, source.colour(point, p)};
    });
    slot.preview.mirror(points);
    slot.has_preview = true;
  }
  return {slot.preview.data(), count};
}

}  // namespace pixelrace
