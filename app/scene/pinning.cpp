#include "app/scene/pinning.hpp"

#include "render/camera/camera.hpp"
#include "render/core/image.hpp"

namespace pixelrace {

namespace {

/// The sheet stands upright for a site that is longer than it is wide.
Size size_of_paper(const Plan& plan, const ModelPtr& model) {
  constexpr std::array<glm::dvec2, kPaperNames.size()> kInches{
      {{297 / 25.4, 210 / 25.4}, {420 / 25.4, 297 / 25.4}, {594 / 25.4, 420 / 25.4}, {11, 8.5}, {17, 11}}};
  const glm::ivec2 dots(glm::round(kInches[static_cast<size_t>(plan.paper)] * plan.dpi));
  if (model == nullptr) return {dots.x, dots.y};
  const Compass compass(model->up());
  const glm::dvec3 site = (model->framed.high - model->framed.low) * model->survey.stretch;
  const bool is_tall =
      std::fabs(glm::dot(site, compass.north)) > 1.2 * std::fabs(glm::dot(site, compass.east));
  return is_tall ? Size{dots.y, dots.x} : Size{dots.x, dots.y};
}

}  // namespace

std::optional<Size> photo_size(const Scene& scene, const ModelPtr& model) {
  if (!scene.shows_photo() || model == nullptr || model->cloud->photo == nullptr) return std::nullopt;
  return Size{model->cloud->photo->width, model->cloud->photo->height};
}

Size natural_size(const Scene& scene, const ModelPtr& model) {
  const CameraSettings& camera = scene.camera;
  if (scene.size.given || !scene.is_cloud()) return scene.size_or({1280, 720});
  if (camera.plan.is_on) return size_of_paper(camera.plan, model);
  if (const std::optional<Size> photo = photo_size(scene, model)) return *photo;
  if (camera.intrinsics_size.given)
    return {static_cast<int>(camera.intrinsics_size[0]), static_cast<int>(camera.intrinsics_size[1])};
  return model != nullptr && model->cloud->sensor
             ? Size{model->cloud->sensor->width, model->cloud->sensor->height}
             : Size{1280, 720};
}

Scene pinned(Scene scene, const ModelPtr& model, Size size) {
  scene.set_size(size);
  if (!scene.is_cloud() || model == nullptr) return scene;
  scene.fingerprints = model->cloud->fingerprints;
  CameraSettings& camera = scene.camera;
  // A photograph that is not on show is left out of a picture, but its size is the lens's.
  if (const auto& photo = model->cloud->photo;
      photo != nullptr && !scene.shows_photo() && camera.intrinsics.given && !camera.intrinsics_size.given)
    camera.intrinsics_size = Auto<2>::of({1.0 * photo->width, 1.0 * photo->height});
  const bool is_at_sensor = model->cloud->sensor && !camera.plan.is_on && !model->section;
  if (!camera.eye.given && !camera.extrinsic.given && !is_at_sensor && model->cloud->is_complete) {
    store_pose(resolve_camera(camera, *model, size), camera);
  }
  return scene;
}

Scene resized(Scene scene, Size to) {
  const Size from = scene.size_or(to);
  if (from == to) return scene;
  const double factor = static_cast<double>(to.height) / from.height;
  const auto carry = [&](Auto<2>& place, Range limits) {
    const auto along = [&](double at, int before, int after) {
      return clamped(std::round((at - (before - 1) / 2.0) * factor + (after - 1) / 2.0), limits.min,
                     limits.max);
    };
    place.values = {along(place[0], from.width, to.width), along(place[1], from.height, to.height)};
  };
  if (scene.is_cloud()) {
    if (scene.camera.intrinsics.given && !scene.camera.intrinsics_size.given && !scene.has_image_of_lens())
      scene.camera.intrinsics_size = scene.size;
    double& point_size = scene.look.point_size.values[0];
    point_size = clamped(std::round(point_size * factor), 1.0, 64.0);
  } else {
    Line::Settings& line = scene.settings<Line>();
    Ripple::Settings& ripple = scene.settings<Ripple>();
    for (Auto<2>* place : {&line.from, &line.to, &ripple.centre}) carry(*place, kCanvasCoordinates);
    line.width = clamped(line.width * factor, 0.1, 1000.0);
    ripple.wavelength = clamped(ripple.wavelength * factor, 0.01, 1e6);
  }
  carry(scene.presentation.magnify_at, {0, kMaxImageSide - 1});
  scene.lab.run = {};  // on other pixels it is another race anyway
  scene.set_size(to);
  return scene;
}

}  // namespace pixelrace
