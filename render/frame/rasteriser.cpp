#include "render/frame/rasteriser.hpp"

namespace pixelrace {

void Rasteriser::set_model(const ModelPtr& model) {
  aimed_for_.reset();
  model_ = model;
  feed_.set_model(model);
  fragments_.release();
  residency_.set_model(model);
}

void Rasteriser::aim(const RasterRequest& request) {
  aimed_for_.reset();
  sites_.clear();
  for (const Site& site : model_->cloud->sites)
    sites_.push_back(request.camera_view.view_of(site).for_culling());
  if (sites_.empty()) sites_.push_back(request.view().projection);
  residency_.update(sites_, request.may_thin);
  aimed_for_ = {request.camera_view, request.may_thin};
}

void Rasteriser::stage(const RasterRequest& request) {
  aim(request);
  if (!facts_of(request.test).draws_clusters || request.distorts()) feed_.stage(request);
}

bool Rasteriser::draw(const RasterRequest& request, uint64_t run, Cell* cells) {
  if (facts_of(request.test).draws_clusters) return draw_clusters(request, cells);
  fragments_.draw(request, run, cells);
  return true;
}

void Rasteriser::draw_reference(const RasterRequest& request, Cell* cells) {
  if (!facts_of(request.test).draws_clusters && !request.distorts()) {
    draw_clusters({.camera_view = request.camera_view}, cells);
    return;
  }
  backend_.fill(cells, 0xFF, request.camera_view.image.area() * sizeof(Cell));
  feed_.for_each_run(request, [&](std::span<const Point> points, const View& view) {
    backend_.run(NearestPoints{points.data(), points.size(), view, cells});
  });
}

void Rasteriser::draw_previews(Cell* centres) {
  std::vector<TilePreview> previews;
  size_t longest = 0;
  for (const size_t tile : residency_.absent()) {
    const std::span<const Point> points = residency_.preview(tile);
    previews.push_back({points.data(), points.size(), sites_[model_->tiles[tile].clusters.site]});
    longest = std::max(longest, points.size());
  }
  previews_.reserve(model_->tiles.size());
  backend_.run(DrawPreviews{previews.size() * longest, previews_.mirror(previews), longest, centres});
}

bool Rasteriser::draw_clusters(const RasterRequest& request, Cell* cells) {
  if (aimed_for_ != std::pair(request.camera_view, request.may_thin)) aim(request);
  const CameraView& camera_view = request.camera_view;
  const PixelRect& rect = sites_[0].rect;
  const bool spreads = camera_view.splat.pixels > 1;
  // The buffers have room for the widest margin, since the margin changes as the camera moves.
  const size_t room = camera_view.image.grown(kMaxPointSize / 2).area();
  Cell* centres = spreads ? centres_.reserve(room) : cells;
  const bool thins = request.may_thin && !request.distorts() &&
                     residency_.absent().size() > Residency::kTilesPerInteractiveFrame;
  const auto for_each_streamed = [&](auto use) {
    for (const size_t tile : thins ? std::span<const size_t>() : residency_.absent()) {
      const PaintedTile streamed = residency_.fetch(tile);
      use(TileBatch{{&streamed, 1}, sites_});
    }
  };

  if (request.distorts()) {
    // The bounds of the tuned kernels hold for straight rays only.
    backend_.fill(centres, 0xFF, rect.area() * sizeof(Cell));
    feed_.for_each_run(request, [&](std::span<const Point> points, const View& view) {
      backend_.run(NearestPoints{points.data(), points.size(), view.of_centres(), centres});
    });
  } else {
    backend_.draw_clusters({residency_.resident(), sites_}, centres, true);
    for_each_streamed([&](const TileBatch& batch) { backend_.draw_clusters(batch, centres, false); });
  }
  if (thins) draw_previews(centres);
  if (request.blend) {
    sums_.reserve(room);
    ColourSum* sums = sums_.filled(rect.area(), 0);
    backend_.sum_front_points({residency_.resident(), sites_}, centres, sums);
    for_each_streamed([&](const TileBatch& batch) { backend_.sum_front_points(batch, centres, sums); });
    backend_.run(AverageFrontPoints{rect, sums, centres});
  }
  if (spreads) {
    backend_.fill(cells, 0xFF, camera_view.image.area() * sizeof(Cell));
    backend_.run(SpreadCentres{rect, {sites_[0], camera_view.splat, camera_view.image}, centres, cells});
  }
  return !thins;
}

}  // namespace pixelrace
