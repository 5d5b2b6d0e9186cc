#include "render/cloud/layer_builder.hpp"

#include <bit>

#include "cuda/base/error.hpp"
#include "render/cloud/regrouping.hpp"

namespace pixelrace {
namespace {

/// The middle, then the quarters and so on, so that the first pieces show the extent of the whole.
std::vector<size_t> spread_order(size_t count) {
  std::vector<size_t> order;
  if (count > 0) order.push_back(0);
  for (size_t stride = std::bit_ceil(count); stride > 1; stride /= 2) {
    for (size_t i = stride / 2; i < count; i += stride) order.push_back(i);
  }
  return order;
}

}  // namespace

void LayerBuilder::attempt(size_t rank, const std::function<void()>& work) try {
  if (rank < failed_rank_) work();
} catch (const Error&) {
  const std::lock_guard lock(mutex_);
  if (rank < failed_rank_) {
    failed_rank_ = rank;
    failure_ = std::current_exception();
  }
  ++context_.changes;
}

std::exception_ptr LayerBuilder::failure() {
  const std::lock_guard lock(mutex_);
  return failure_;
}

void LayerBuilder::post(std::function<void()> work) {
  context_.pool.post({number_, number_ << 32, 0, [this, work = std::move(work)] { attempt(0, work); }});
}

void LayerBuilder::run_steps(std::vector<Step> steps, void (LayerBuilder::*next)()) {
  if (steps.empty()) return (this->*next)();
  steps_left_ = steps.size();
  for (Step& step : steps) {
    context_.pool.post({number_, number_ << 32 | step.rank, step.bytes,
                        [this, next, rank = step.rank, work = std::move(step.work)] {
                          context_.progress.check();
                          attempt(rank, work);
                          if (--steps_left_ > 0) return;
                          if (!failure()) attempt(0, [&] { (this->*next)(); });
                          if (failure()) close();
                        }});
  }
}

LayerBuilder::Step LayerBuilder::reading_of(size_t piece) {
  const uint64_t first = source_.cuts[piece], end = source_.cuts[piece + 1];
  return {piece, (end - first) * (Tiler::kBytesAPoint + source_.extra_bytes), [=, this] {
            PointCloud cloud = source_.read(piece, context_.progress);
            Built built{summary_of(cloud), {static_cast<uint32_t>(first), static_cast<uint32_t>(end)}};
            built.tiles = context_.tiler.tiles_of(std::move(cloud), !is_alone_ || source_.size() > 1, *store_,
                                                  built.piece);
            const std::lock_guard lock(mutex_);
            built_[piece] = std::move(built);
            shown_ = nullptr;
            ++context_.changes;
          }};
}

void LayerBuilder::build(PieceSource source, StorePtr store, std::function<void(const Layer&)> when_built) {
  {
    const std::lock_guard lock(mutex_);
    source_ = std::move(source);
    store_ = std::move(store);
    when_built_ = std::move(when_built);
    built_.resize(source_.size());
    shown_ = nullptr;
  }
  std::vector<size_t> order = spread_order(source_.size() - (source_.last_waits ? 1 : 0));
  if (source_.coarse_comes_first) std::ranges::sort(order);
  std::vector<Step> steps;
  steps.reserve(order.size());
  for (const size_t piece : order) steps.push_back(reading_of(piece));
  run_steps(std::move(steps), &LayerBuilder::read_last);
}

void LayerBuilder::read_last() {
  std::vector<Step> steps;
  if (source_.last_waits) steps.push_back(reading_of(source_.size() - 1));
  run_steps(std::move(steps), &LayerBuilder::read_outdated);
}

void LayerBuilder::read_outdated() {
  std::vector<Step> steps;
  for (size_t piece = 0; piece < source_.size(); ++piece) {
    if (source_.is_outdated && source_.is_outdated(piece)) steps.push_back(reading_of(piece));
  }
  run_steps(std::move(steps), &LayerBuilder::regroup);
}

void LayerBuilder::regroup() {
  whole_ = gather(true);
  const size_t points_each = source_.cuts.back() / source_.size() + 1;
  std::vector<Step> steps;
  for (std::vector<TilePtr> rest = std::exchange(whole_.tiles, {}); !rest.empty();) {
    const Site site = rest[0]->site;
    const auto others = std::ranges::stable_partition(
        rest, [&](const TilePtr& tile) { return tile->site.shares_origin(site); });
    const auto tiles = std::make_shared<std::vector<TilePtr>>(rest.begin(), others.begin());
    rest.erase(rest.begin(), others.begin());
    if (tiles->size() < 3 || !overlap(*tiles)) {
      whole_.tiles.insert(whole_.tiles.end(), tiles->begin(), tiles->end());
      continue;
    }
    whole_.is_regrouped = true;
    for (const SpaceRegion& region : plan_regions(*tiles, points_each)) {
      steps.push_back(
          {0, points_each * (Tiler::kBytesAPoint + 8), [=, this, made = &regrouped_.emplace_back()] {
             const auto [points, rows] = gather_region(*tiles, region);
             const Summary& file = whole_.summary;
             context_.tiler.add_tiles({site, points, rows, 0, file.has_colour, file.geographic}, *store_,
                                      *made);
           }});
    }
  }
  run_steps(std::move(steps), &LayerBuilder::finish);
}

void LayerBuilder::finish() {
  for (const std::vector<TilePtr>& tiles : std::exchange(regrouped_, {}))
    whole_.tiles.insert(whole_.tiles.end(), tiles.begin(), tiles.end());
  if (when_built_) when_built_(whole_);
  show(std::make_shared<Layer>(std::move(whole_)));
  close();
}

/// Lets go of the file.
void LayerBuilder::close() {
  const std::lock_guard lock(mutex_);
  built_.clear();
  source_ = {};
  store_ = nullptr;
  when_built_ = nullptr;
}

void LayerBuilder::show(LayerPtr layer) {
  const std::lock_guard lock(mutex_);
  shown_ = std::move(layer);
  ++context_.changes;
}

Layer LayerBuilder::gather(bool is_whole) const {
  Layer layer{.is_lone = is_alone_ && source_.size() == 1, .read_fields = source_.read_fields};
  for (const std::optional<Built>& built : built_) {
    if (!built) continue;
    if (layer.pieces.empty()) {
      layer.summary = built->summary;
    } else {
      add_points(layer.summary, built->summary);
    }
    layer.pieces.push_back(built->piece);
    layer.tiles.insert(layer.tiles.end(), built->tiles.begin(), built->tiles.end());
  }
  if (source_.describe) source_.describe(layer.summary, is_whole);
  return layer;
}

LayerPtr LayerBuilder::layer() {
  const std::lock_guard lock(mutex_);
  if (failure_) return nullptr;
  if (shown_ == nullptr && std::ranges::any_of(built_, [](const auto& built) { return built.has_value(); }))
    shown_ = std::make_shared<Layer>(gather(false));
  return shown_;
}

}  // namespace pixelrace
