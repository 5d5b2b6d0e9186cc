#include "render/frame/rasteriser.hpp"

#include <fmt/format.h>

namespace pixelrace {

void Rasteriser::release_model() {
  model_ = nullptr;
  staged_ = nullptr;
  ordered_.clear();
  groups_.release(), leaves_.release(), seeds_.release(), positions_.release(), colours_.release(),
      points_.release();
}

void Rasteriser::set_model(const ModelPtr& model) {
  if (model == model_) return;
  release_model();
  if (model == nullptr) return;
  const PackedCloud& packed = model->packed;
  backend_.require_memory(packed.bytes(), fmt::format("a cloud of {} points", model->cloud->size()));
  clusters_ = {groups_.mirror(packed.groups),       static_cast<uint32_t>(packed.groups.size()),
               leaves_.mirror(packed.leaves),       seeds_.mirror(packed.seeds),
               positions_.mirror(packed.positions), colours_.mirror(packed.colours)};
  model_ = model;
}

std::span<const Point> Rasteriser::stage_points(const RasterRequest& request) {
  const size_t count = model_->cloud->size();
  if (staged_ == nullptr) {
    backend_.require_memory(count * sizeof(Point),
                            fmt::format("drawing {} points with one thread each", count));
  }
  if (ordered_.update(*model_, request.order, request.view.projection.to_depth, request.seed) ||
      staged_ == nullptr) {
    staged_ = points_.mirror(ordered_.points());
  }
  return {staged_, count};
}

void Rasteriser::draw(const RasterRequest& request, uint64_t run, Cell* cells) {
  if (request.test == DepthTest::kAtomic) return draw_clusters(request, cells);
  const std::span<const Point> points = stage_points(request);
  const size_t pixels = request.view.image.area();
  const bool racy = is_racy(request.test);
  Target target{.cells = cells};
  if (racy || request.test == DepthTest::kTwoPass) target.depth = depths_.filled(pixels, 0xFF);
  if (request.test == DepthTest::kLock) target.locks = locks_.filled(pixels, 0xFF);
  if (racy) {
    target.rgb = rgb_.filled(3 * pixels, 0xFF);
  } else {
    backend_.fill(cells, 0xFF, pixels * sizeof(Cell));
  }
  backend_.draw_points(request.test, {points.data(), points.size(), request.view, target, request.block_size,
                                      request.seed + (run << 32)});
  if (racy) backend_.run(PackCells{request.view.image, target.depth, target.rgb, cells});
}

void Rasteriser::draw_clusters(const RasterRequest& request, Cell* cells) {
  const View& view = request.view;
  const PixelRect& rect = view.projection.rect;
  const bool spreads = view.splat.pixels > 1;
  // Sized for the widest margin, which changes as the camera moves.
  const size_t room = view.image.grown(kMaxPointSize / 2).area();
  Cell* centres = spreads ? centres_.reserve(room) : cells;
  backend_.draw_clusters(clusters_, view.projection, centres);
  if (request.blend) {
    sums_.reserve(room);
    ColourSum* sums = sums_.filled(rect.area(), 0);
    backend_.run(SumFrontPoints{size_t{clusters_.group_count} * kGroupLeaves, clusters_, view.projection,
                                centres, sums});
    backend_.run(AverageFrontPoints{rect, sums, centres});
  }
  if (spreads) {
    backend_.fill(cells, 0xFF, view.image.area() * sizeof(Cell));
    backend_.run(SpreadCentres{rect, view, centres, cells});
  }
}

}  // namespace pixelrace
