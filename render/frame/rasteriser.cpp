#include "render/frame/rasteriser.hpp"

#include <fmt/format.h>

#include <utility>

namespace pixelrace {

ResidentCloud::ResidentCloud(std::shared_ptr<Backend> backend, ModelPtr model)
    : backend_(std::move(backend)), model_(std::move(model)) {
  const PackedCloud& packed = model_->packed;
  backend_->require_memory(packed.bytes(), fmt::format("a cloud of {} points", model_->cloud->size()));
  clusters_ = {groups_.mirror(packed.groups),       static_cast<uint32_t>(packed.groups.size()),
               leaves_.mirror(packed.leaves),       seeds_.mirror(packed.seeds),
               positions_.mirror(packed.positions), colours_.mirror(packed.colours)};
}

void Rasteriser::set_model(const ModelPtr& model) {
  cloud_ = nullptr;
  staged_ = nullptr;
  ordered_.clear();
  points_.release();
  fragments_.release();
  if (model == nullptr) return;
  const ResidentCloudPtr offered = std::exchange(offered_, nullptr);
  cloud_ = offered != nullptr && offered->serves(backend_, model)
               ? offered
               : std::make_shared<ResidentCloud>(owner_, model);
}

std::span<const Point> Rasteriser::stage_points(const RasterRequest& request) {
  const size_t count = cloud_->model().cloud->size();
  if (staged_ == nullptr) {
    backend_.require_memory(count * sizeof(Point),
                            fmt::format("drawing {} points with one thread each", count));
  }
  if (ordered_.update(cloud_->model(), request.order, request.view.projection.to_depth, request.seed,
                      backend_.progress()) ||
      staged_ == nullptr) {
    staged_ = nullptr;  // in case the upload is cancelled
    fragments_.forget();
    staged_ = points_.mirror(ordered_.points());
  }
  return {staged_, count};
}

void Rasteriser::draw(const RasterRequest& request, uint64_t run, Cell* cells) {
  if (facts_of(request.test).draws_clusters) return draw_clusters(request, cells);
  fragments_.draw(stage_points(request), request, run, cells);
}

void Rasteriser::draw_reference(const RasterRequest& request, Cell* cells) {
  if (!facts_of(request.test).draws_clusters) return draw_clusters({.view = request.view}, cells);
  const std::span<const Point> points = stage_points(request);
  backend_.fill(cells, 0xFF, request.view.image.area() * sizeof(Cell));
  backend_.run(NearestPoints{points.data(), points.size(), request.view, cells});
}

void Rasteriser::draw_clusters(const RasterRequest& request, Cell* cells) {
  const View& view = request.view;
  const PixelRect& rect = view.projection.rect;
  const ClusterArrays& clusters = cloud_->clusters();
  const bool spreads = view.splat.pixels > 1;
  // Sized for the widest margin, which changes as the camera moves.
  const size_t room = view.image.grown(kMaxPointSize / 2).area();
  Cell* centres = spreads ? centres_.reserve(room) : cells;
  backend_.draw_clusters(clusters, view.projection, centres);
  if (request.blend) {
    sums_.reserve(room);
    ColourSum* sums = sums_.filled(rect.area(), 0);
    backend_.run(SumFrontPoints{size_t{clusters.group_count} * kGroupLeaves, clusters, view.projection,
                                centres, sums});
    backend_.run(AverageFrontPoints{rect, sums, centres});
  }
  if (spreads) {
    backend_.fill(cells, 0xFF, view.image.area() * sizeof(Cell));
    backend_.run(SpreadCentres{rect, view, centres, cells});
  }
}

}  // namespace pixelrace
