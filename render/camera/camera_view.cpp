// From a camera to what the kernels take: the size of a point, and a projection for each site.
#include <algorithm>

#include "cuda/kernels/clusters/cull.hpp"
#include "render/camera/camera.hpp"

namespace pixelrace {
namespace {

/// How many pixels across one of an RGB-D frame's own becomes: 1 at the sensor's size.
double enlargement(const Cloud& cloud, const Camera& camera, Size size) {
  const Intrinsics sensor = cloud.sensor.value_or(Intrinsics());
  if (sensor.width < 1 || sensor.height < 1) return 1;
  if (camera.is_second_camera)
    return std::ceil(cloud.sensor_step *
                     std::max(std::fabs(camera.lens.fx / sensor.fx), std::fabs(camera.lens.fy / sensor.fy)));
  return std::ceil(cloud.sensor_step * std::min(static_cast<double>(size.width) / sensor.width,
                                                static_cast<double>(size.height) / sensor.height));
}

Splat make_splat(const Camera& camera, const Look& look, const Model& model, Size size, int supersample) {
  const bool is_on_photo = model.cloud->photo != nullptr && camera.is_calibrated && !camera.orthographic;
  Splat splat{.round = look.shape == PointShape::kRound};
  if (!look.world_size.given && (look.point_size.given || model.cloud->sensor || is_on_photo)) {
    // The photograph must show between its points.
    const double dot = std::max(std::round(std::max(size.width, size.height) / 800.0 + 0.7), 1.0);
    const double wanted = look.point_size.given ? look.point_size[0] * supersample
                          : is_on_photo         ? dot
                                                : enlargement(*model.cloud, camera, size);
    splat.pixels = static_cast<int>(std::min<double>(wanted, kMaxPointSize));
    return splat;
  }
  // A handful of points are drawn as large as the limit allows, or they would be hard to find.
  const bool is_handful =
      std::min(model.cloud->size(), model.filtered.count) < 200 || !(model.survey.spacing > 0);
  const double spacing =
      is_handful ? std::max(model.survey.spacing, camera.distance) : model.filtered_spacing;
  // Enough to close a square grid however it is turned.
  const double world_size = look.world_size.value_or(0, spacing * (splat.round ? 1.5 : 1.4));
  // Left to itself, a sparse cloud is drawn as dots rather than as slabs.
  // In a profile they are smaller yet, since each is read against the axes.
  const int dot = std::max(size.height / (model.section ? 200 : 60), 2);
  const int limit = std::min(look.world_size.given ? 64 * supersample : dot, kMaxPointSize - 1);
  const double nearest = camera.nearest_depth_in(model.cloud->min, model.cloud->max);
  // A dense cloud seen from afar comes out at one pixel, and then needs no spreading at all.
  const double largest = std::ceil(world_size / camera.pixel_width_at(std::max(nearest, 1e-30)));
  splat.pixels = static_cast<int>(std::clamp<double>(largest, 1, limit)) | (splat.round ? 1 : 0);
  splat.world_size = static_cast<float>(std::clamp(world_size, 1e-30, 1e30));
  return splat;
}

float narrow(double value) { return static_cast<float>(std::clamp(value, -3e38, 3e38)); }

/// The middle of the view where the site begins. An orthographic view is as sharp at every depth, so there it
/// is the pivot's.
Float3 anchor_for(const Camera& camera, const Site& site) {
  const glm::dvec3 low = site.place_of(widened(site.low)), high = site.place_of(widened(site.high));
  const double wanted =
      camera.orthographic ? std::min(camera.distance, camera.nearest_depth_in(high, low)) : 0;
  const double depth = std::max({wanted, camera.nearest_depth_in(low, high), 0.0});
  const glm::dvec3 middle =
      camera.unproject(camera.lens.width / 2.0, camera.lens.height / 2.0, depth) - site.origin;
  // Within a few images' widths, the origin itself is as good.
  if (!(glm::length(middle * camera.stretch) > 4096 * camera.pixel_width_at(depth))) return {};
  // On a grid, whole steps are as near, and let a GPU take the anchor off a leaf and not off each point.
  const glm::dvec3 steps = site.scale == glm::dvec3(1) ? middle : glm::round(middle / site.scale);
  return {narrow(steps.x), narrow(steps.y), narrow(steps.z)};
}

}  // namespace

CameraView make_camera_view(const Camera& camera, const Look& look, const Model& model, Size size,
                            int supersample) {
  return {camera, make_splat(camera, look, model, size, supersample), {0, 0, size.width, size.height}};
}

View CameraView::view_of(const Site& site) const {
  const Float3 anchor = anchor_for(camera, site);
  // The origin is taken off in double, so large coordinates never reach a float.
  const glm::dvec3 from_eye = (site.origin - camera.eye) + site.scale * widened(anchor);
  const auto row = [&](const glm::dvec3& direction, double focal) {
    const glm::dvec3 per_unit = direction * camera.stretch * focal;
    const glm::dvec3 per_step = per_unit * site.scale;
    return Row{narrow(per_step.x), narrow(per_step.y), narrow(per_step.z),
               narrow(glm::dot(per_unit, from_eye))};
  };
  const Intrinsics& lens = camera.lens;
  const bool distorts = lens.distorts();
  return {{.to_x = distorts ? row(camera.right, 1)
                            : row(camera.right + camera.down * (lens.skew / lens.fx), lens.fx),
           .to_y = row(camera.down, distorts ? 1 : lens.fy),
           .to_depth = row(camera.forward, 1),
           .anchor = anchor,
           .centre_x = narrow(camera.lens.cx + 0.5),
           .centre_y = narrow(camera.lens.cy + 0.5),
           .pixel_width = narrow(1 / std::fabs(camera.lens.fy)),
           .orthographic = camera.orthographic,
           .rect = image.grown(splat.reach())},
          splat,
          image,
          distorts,
          {camera.distortion, narrow(lens.fx), narrow(lens.fy), narrow(lens.skew)}};
}

bool may_see(const Projection& projection, const Tile& tile) {
  const glm::dvec3 low = widened(tile.site.low), high = widened(tile.site.high);
  const Float3 centre = narrowed((low + high) / 2.0);
  const Group bounds{
      {centre, narrowed(glm::max(high - widened(centre), widened(centre) - low) * (1 + 0x1p-22))}};
  return !footprint(projection, bounds.box, Slack(projection, bounds)).pixels.empty();
}

}  // namespace pixelrace
