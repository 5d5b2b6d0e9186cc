#include "render/frame/point_feed.hpp"

#include <tbb/parallel_sort.h>

#include "cuda/base/random.hpp"

namespace pixelrace {

void PointFeed::set_model(const ModelPtr& model) {
  model_ = model;
  runs_.clear();
  is_staged_ = false;
  points_.release();
  places_.release();
  host_copy_ = BigArray<Point>();
  if (model == nullptr) return;
  const Cloud& cloud = *model->cloud;
  keeps_all_ = cloud.size() <= std::max<size_t>(backend_.abilities().live_points, kMostTilePoints);
  for (size_t tile = 0, first = 0; tile < cloud.tiles.size(); first += cloud.tile(tile++).size()) {
    if (!keeps_all_ || tile == 0 || cloud.tiles[tile].site != cloud.tiles[tile - 1].site)
      runs_.push_back({tile, tile, first, 0});
    ++runs_.back().end_tile;
    runs_.back().points += cloud.tile(tile).size();
  }
}

void PointFeed::stage(const RasterRequest& request) {
  const Camera& camera = request.camera_view.camera;
  const bool by_depth = request.order == PointOrder::kNearFirst || request.order == PointOrder::kFarFirst;
  const Key key{request.order, by_depth ? camera.forward * camera.stretch : glm::dvec3(0),
                request.order == PointOrder::kShuffled ? request.seed : 0};
  if (is_staged_ && key == key_) return;
  is_staged_ = false;  // in case it is cancelled
  key_ = key;
  unpacked_ = nullptr;
  ++version_;
  if (keeps_all_) {
    points_.reserve(model_->cloud->size());
    for (const Run& run : runs_) unpack(run, points_.data() + run.first_point);
  }
  is_staged_ = true;
}

View PointFeed::view_of(const Run& run, const CameraView& camera_view) const {
  return camera_view.view_of(model_->cloud->sites[model_->cloud->tiles[run.first_tile].site]);
}

bool PointFeed::may_see(const Run& run, const View& view) const {
  return run.end_tile > run.first_tile + 1 ||
         pixelrace::may_see(view.for_culling(), model_->cloud->tile(run.first_tile));
}

std::span<const Point> PointFeed::points(const Run& run) {
  if (keeps_all_) return {points_.data() + run.first_point, run.points};
  if (std::exchange(unpacked_, nullptr) != &run) unpack(run, points_.reserve(run.points));
  unpacked_ = &run;
  return {points_.data(), run.points};
}

void PointFeed::unpack(const Run& run, Point* points) {
  const bool is_in_file_order = key_.order == PointOrder::kFile || key_.order == PointOrder::kShuffled;
  for (size_t number = run.first_tile, first = 0; number < run.end_tile; ++number) {
    const Tile& tile = model_->cloud->tile(number);
    const uint32_t* places = is_in_file_order ? places_.mirror({tile.order(), tile.size()}) : nullptr;
    backend_.run(UnpackPoints{tile.size(), residency_.fetch(number), places, points + first});
    first += tile.size();
  }
  if (key_.order == PointOrder::kFile || key_.order == PointOrder::kSpatial) return;
  const Site& site = model_->cloud->tile(run.first_tile).site;
  if (backend_.abilities().works_in_host_memory()) return reorder({points, run.points}, site);
  host_copy_.resize(run.points);
  backend_.download(host_copy_.data(), points, run.points * sizeof(Point));
  reorder(host_copy_, site);
  backend_.upload(points, host_copy_.data(), run.points * sizeof(Point));
}

void PointFeed::reorder(std::span<Point> points, const Site& site) const {
  Progress& progress = backend_.progress();
  if (key_.order == PointOrder::kShuffled) {
    Random random(key_.seed);
    for (size_t i = points.size(); i > 1; --i) {
      progress.check();
      std::swap(points[i - 1], points[random.below(i)]);
    }
    return;
  }
  const double sign = key_.order == PointOrder::kNearFirst ? 1 : -1;
  const glm::dvec3 forward = sign * widened(narrowed(key_.forward * site.scale));
  // The order is total, so that the result does not depend on how the threads split the work.
  const auto rank = [forward](const Point& p) {
    if (std::isnan(p.x)) return std::tuple(HUGE_VAL, Rgb{0}, 0.0F, 0.0F, 0.0F);  // it is hidden
    return std::tuple(forward.x * p.x + forward.y * p.y + forward.z * p.z, p.colour, p.x, p.y, p.z);
  };
  tbb::parallel_sort(points.begin(), points.end(), [&](const Point& a, const Point& b) {
    progress.check();
    return rank(a) < rank(b);
  });
}

}  // namespace pixelrace
