#include "app/export/shot.hpp"

#include "app/figures/resampling.hpp"
#include "render/camera/navigation.hpp"
#include "render/scene/settings.hpp"

namespace pixelrace {
namespace {

constexpr uint64_t kFlickerRuns = 16, kPlotRuns = 40;

}  // namespace

Size natural_size(const Scene& scene, const ModelPtr& model) {
  const CameraSettings& camera = scene.camera;
  if (scene.size.given || !scene.is_cloud()) return scene.size_or({1280, 720});
  if (camera.intrinsics_size.given)
    return {static_cast<int>(camera.intrinsics_size[0]), static_cast<int>(camera.intrinsics_size[1])};
  return model->cloud->sensor ? Size{model->cloud->sensor->width, model->cloud->sensor->height}
                              : Size{1280, 720};
}

Scene pinned(Scene scene, const ModelPtr& model, Size size) {
  scene.set_size(size);
  CameraSettings& camera = scene.camera;
  if (scene.is_cloud() && !camera.eye.given && !camera.extrinsic.given && !model->cloud->sensor) {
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
    if (scene.camera.intrinsics.given && !scene.camera.intrinsics_size.given && scene.source.depth.empty())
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
  scene.set_size(to);
  return scene;
}

Shot shoot(Renderer& renderer, const Scene& scene, const ModelPtr& model, Size size, FrameOptions options) {
  Shot shot{pinned(scene, model, size), model};
  if (!scene.is_cloud()) {
    shot.image = renderer.render(shot.scene, model, size);
    shot.frame = renderer.frame();
    return shot;
  }
  const Lab& lab = scene.lab;
  if (lab.panel == LabPanel::kTable) shot.lab.table = compare_methods(renderer, shot.scene, model, size);
  if (lab.panel == LabPanel::kHistogram)
    shot.lab.contests = run_contests(renderer.backend(), to_depths(lab.depths), lab.seed);

  // Counts and pixel numbers would be those of the larger image, so the lab is never supersampled.
  const bool is_plain = lab.view == LabView::kImage && lab.panel == LabPanel::kNone;
  options.supersample = is_plain ? static_cast<int>(scene.presentation.supersample) : 1;
  options.count = true;
  options.check = options.check || lab.panel == LabPanel::kPlot || lab.panel == LabPanel::kInspector;
  Scene drawn = shot.scene;
  if (!drawn.camera.intrinsics_size.given && !model->cloud->sensor) drawn.camera.intrinsics_size = drawn.size;
  const Size drawn_size{size.width * options.supersample, size.height * options.supersample};

  const uint64_t frames = options.frozen                  ? 1
                          : lab.panel == LabPanel::kPlot  ? kPlotRuns
                          : lab.view == LabView::kFlicker ? kFlickerRuns
                                                          : 1;
  for (uint64_t frame = 1; frame < frames; ++frame, ++options.run) {
    renderer.draw(drawn, model, drawn_size, options);
    shot.lab.record(renderer.frame());
  }
  shot.image = shrunk(renderer.render(drawn, model, drawn_size, options), options.supersample);
  shot.lab.record(renderer.frame());
  if (lab.panel == LabPanel::kInspector) shot.lab.inspection = inspect(renderer, lab.inspect);
  shot.frame = renderer.frame();
  shot.frame.size = size;
  shot.frame.camera = resolve_camera(drawn.camera, *model, size);
  return shot;
}

Scene sequence_frame(const Scene& scene, const ModelPtr& model, Size size, int index, int count, double fps) {
  Scene frame = pinned(scene, model, size);
  if (!scene.is_cloud()) {
    frame.time += index / fps;
  } else if (index > 0) {
    Camera camera = resolve_camera(frame.camera, *model, size);
    orbit(camera, 360.0 * index / count, 0);
    store_pose(camera, frame.camera);
  }
  return frame;
}

}  // namespace pixelrace
