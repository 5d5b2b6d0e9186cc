#include "render/camera/queries.hpp"

#include <algorithm>
#include <mutex>

#include "cuda/base/parallel.hpp"
#include "cuda/base/vector_dispatch.hpp"
#include "render/camera/tile_fragments.hpp"

namespace pixelrace {
namespace {

/// The same pixels through a lens without distortion, with room to spare, so that boxes can be culled.
CameraView undistorted(CameraView window) {
  if (!window.camera.lens.distorts()) return window;
  const Camera own = window.camera;
  window.camera.lens.distortion = {};
  window.camera.lens.is_fisheye = false;
  const PixelRect around = window.image.grown(2 * window.splat.pixels + 2);
  Bounds bounds;
  for (const int x : {around.left, around.right}) {
    for (const int y : {around.top, around.bottom})
      bounds.include(glm::clamp(window.camera.project(own.unproject(x, y, own.distance)), -1e6, 1e6));
  }
  window.image = {static_cast<int>(bounds.min.x), static_cast<int>(bounds.min.y),
                  static_cast<int>(bounds.max.x) + 1, static_cast<int>(bounds.max.y) + 1};
  return window;
}

}  // namespace

std::optional<PointId> pick(const Model& model, const CameraView& camera_view, int x, int y, int tolerance) {
  const PixelRect near = PixelRect{x, y, x + 1, y + 1}.grown(tolerance);
  const PixelRect window{greater(near.left, 0), greater(near.top, 0),
                         lesser(near.right, camera_view.image.right),
                         lesser(near.bottom, camera_view.image.bottom)};
  if (window.empty()) return std::nullopt;

  const Cloud& cloud = *model.cloud;
  using SortKey = std::tuple<int, Cell, uint64_t>;  // the distance squared, the cell and the point's rank
  SortKey best{INT32_MAX, 0, 0};
  std::optional<PointId> found;
  std::mutex mutex;
  const CameraView straight = undistorted(camera_view.within(window));
  parallel_each(cloud.tiles.size(), 1, [&](size_t tile) {
    const Site& site = cloud.sites[cloud.tiles[tile].site];
    const View view = camera_view.within(window).view_of(site);
    const Projection bound = straight.view_of(site).projection;
    if (!may_see(bound, cloud.tile(tile))) return;
    SortKey own_best{INT32_MAX, 0, 0};
    PointId own;
    vectorised([&] {
      for_each_fragment(
          model.tiles[tile], cloud.tile(tile).size(), view, bound, [&](size_t index, Fragment f) {
            const int dx = window.left + static_cast<int>(f.pixel) % window.width() - x;
            const int dy = window.top + static_cast<int>(f.pixel) / window.width() - y;
            const PointId point{static_cast<uint32_t>(tile), static_cast<uint32_t>(index)};
            const SortKey key{dx * dx + dy * dy, make_cell(f.depth, f.colour), cloud.rank(point)};
            if (key < own_best) {
              own_best = key;
              own = point;
            }
          });
    });
    const std::lock_guard lock(mutex);
    if (own_best < best) {
      best = own_best;
      found = own;
    }
  });
  return found;
}

const char* why_empty(const Model& model, const Camera& camera) {
  if (model.cloud->size() == 0) return "the cloud has no valid points";
  if (std::ranges::count(model.rules.hidden_layers, false) == 0) return "every layer is hidden";
  if (model.filtered.count == 0)
    return model.request.filtering.filters.empty() ? "every point is withheld"
                                                   : "no point passes the filters";
  if (model.shown.count == 0)
    return model.section ? "no point lies in the slice" : "the clip box hides the whole cloud";
  const Projection image{.rect = {0, 0, camera.lens.width, camera.lens.height}};
  LandingCounts counts{};
  for (const glm::dvec3& place : model.framed.sample) {
    const Float3 at = narrowed(camera.project(place));
    counts.add(image, {at.x + 0.5F, at.y + 0.5F, at.z});
  }
  if (counts.behind == model.framed.sample.size()) return "the cloud is behind the camera";
  return "the cloud is outside the field of view";
}

}  // namespace pixelrace
