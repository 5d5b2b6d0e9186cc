#include "app/bench/frames.hpp"

#include <tbb/info.h>

#include <algorithm>

#include "app/bench/reference.hpp"
#include "render/camera/navigation.hpp"
#include "render/cloud/demos.hpp"
#include "render/core/statistics.hpp"
#include "render/cpu/cpu_backend.hpp"

namespace pixelrace {
namespace {

constexpr double kDegreesPerFrame = 0.5;

struct NamedView {
  const char* name;
  glm::dvec3 eye, target;  // as shares of the side
};

const std::array<NamedView, 3> kViews{{{"overview", {0.5, -0.35, 0.75}, {0.5, 0.42, 0}},
                                       {"ground", {0.1, 0.08, 0.085}, {0.7, 0.7, 0}},
                                       {"close", {0.5, 0.42, 0.12}, {0.5, 0.5, 0}}}};

template <class Work>
double time_ms(Backend& backend, const Work& work) {
  backend.start_timing();
  work();
  backend.mark("work");
  return total_ms(backend.finish());
}

CameraSettings camera_for(const NamedView& view, const Model& model, double side) {
  const Compass compass(model.survey.up);
  const glm::dmat3 axes(compass.east, compass.north, compass.up);
  glm::dvec3 corner{0};
  if (side == 0) {
    const glm::dvec3 size = model.survey.high - model.survey.low;
    side = std::max({size.x, size.y, size.z, 1e-9});
    corner = model.survey.centre() - axes * glm::dvec3(side / 2, side / 2, 0);
  }
  return {.eye = to_setting(corner + axes * view.eye * side),
          .target = to_setting(corner + axes * view.target * side),
          .up = to_setting(compass.up)};
}

/// A whole frame of the baseline, for the renderer's last view.
double time_baseline(Renderer& renderer, Buffer<Cell>& cells, Buffer<Rgba>& pixels) {
  Backend& backend = renderer.backend();
  const View& view = renderer.frame().request.view;
  const std::span<const Point> points = renderer.rasteriser().stage_points(renderer.frame().request);
  const Resolve resolve{view.image, cells.reserve(view.image.area()), 0, pixels.reserve(view.image.area())};
  return time_ms(backend, [&] {
    backend.draw_baseline(points.data(), points.size(), view.projection,
                          cells.filled(view.image.area(), 0xFF));
    backend.run(resolve);
  });
}

bool are_exact(const Renderer& renderer, const Buffer<Cell>& baseline) {
  const Raster<Cell> exact = renderer.exact_cells();
  return renderer.cells() == exact && renderer.download(baseline.data()) == exact;
}

}  // namespace

void benchmark_pixel_kernels(Renderer& renderer, const RowSink& sink) {
  Backend& backend = renderer.backend();
  const Size size = backend.abilities().frames_are_cheap ? Size{16384, 8192} : Size{3840, 2160};
  const size_t pixel_count = static_cast<size_t>(size.width) * size.height;
  Buffer<Rgba> pixels(backend);
  pixels.reserve(pixel_count);
  Renderer reference(make_cpu_backend());
  for (size_t kind = 0; kind < std::variant_size_v<PixelKernel>; ++kind) {
    Scene scene{.kind = static_cast<SceneKind>(kind)};
    std::vector<double> times, baseline;
    for (int frame = 0; frame < 21; ++frame) {
      scene.time = frame / 60.0;
      baseline.push_back(time_ms(backend, [&] { pixels.filled(pixel_count, 0x55); }));
      times.push_back(renderer.draw(scene, nullptr, size, pixels.data()).ms);
    }
    Image image(size.width, size.height);
    backend.download(image.pixels.data(), pixels.data(), pixel_count * sizeof(Rgba));
    const bool exact =
        follows_its_formula(scene, image) &&
        std::equal(image.pixels.begin(), image.pixels.end(), reference.draw(scene, nullptr, size));
    sink({scene.name(), "whole", size, 0, median(times), median(baseline), exact});
  }
}

void benchmark_cloud(Renderer& renderer, const ModelPtr& model, const std::string& name, double side,
                     Size size, int frames, const RowSink& sink) {
  Scene scene;
  scene.look.point_size = Auto<1>::of({1});
  scene.look.shading = Shading::kNone;
  scene.lab.order = PointOrder::kSpatial;
  Buffer<Cell> cells(renderer.backend());
  Buffer<Rgba> pixels(renderer.backend());
  renderer.draw(scene, model, size, {.check = true});  // uploads, and allocates every buffer

  for (const NamedView& view : kViews) {
    BenchmarkRow row{
        .scene = name, .view = view.name, .size = size, .points = model->cloud->size(), .exact = true};
    row.bytes_per_point =
        static_cast<double>(model->packed.bytes()) / static_cast<double>(std::max<uint64_t>(row.points, 1));
    scene.camera = camera_for(view, *model, side);
    std::vector<double> times, baseline, eye_dome;
    for (int frame = 0; frame < frames; ++frame) {
      renderer.draw(scene, model, size, {.check = true});
      const Frame drawn = renderer.frame();
      times.push_back(drawn.ms);
      // Checking leaves the GPU idle, which would slow the next frame if it came last.
      time_baseline(renderer, cells, pixels);
      row.exact = row.exact && are_exact(renderer, cells);
      if (frame == 0) row.jump_ms = drawn.ms, row.covered_pixels = drawn.tally.covered;

      Scene shaded = scene;
      shaded.look.shading = Shading::kEyeDome;
      renderer.draw(shaded, model, size);
      eye_dome.push_back(renderer.frame().passes[1].ms - drawn.passes[1].ms);
      baseline.push_back(time_baseline(renderer, cells, pixels));

      Camera camera = drawn.camera;
      orbit(camera, kDegreesPerFrame, 0);
      store_pose(camera, scene.camera);
    }
    row.ms = median(times), row.baseline_ms = median(baseline), row.eye_dome_ms = median(eye_dome);
    sink(row);
  }
}

MachineTiming benchmark_machine() {
  constexpr Size kSize{1280, 720};
  Progress progress;
  const ModelPtr model =
      prepare(std::make_shared<PointCloud>(generate(Demo::kKnot, default_point_count(Demo::kKnot), progress)),
              {}, progress);
  Renderer renderer(make_cpu_backend());
  renderer.draw({.depth_test = kNaiveTest}, model, kSize);
  RasterRequest request = renderer.frame().request;
  request.shuns_gpu = true;
  FragmentDrawer drawer(renderer.backend());
  Buffer<Cell> cells(renderer.backend());
  const std::span<const Point> points = renderer.rasteriser().stage_points(request);
  std::vector<double> times(7);
  for (double& ms : times)
    ms = time_ms(renderer.backend(),
                 [&] { drawer.draw(points, request, 0, cells.reserve(request.view.image.area())); });
  return {points.size(), drawer.machine().thread_instructions(), median(times),
          tbb::info::default_concurrency()};
}

double measure_bandwidth(Backend& backend) {
  const size_t bytes = backend.abilities().frames_are_cheap ? size_t{1} << 30 : size_t{256} << 20;
  Buffer<uint8_t> buffer(backend);
  buffer.reserve(bytes);
  std::vector<double> times(7);
  for (double& ms : times) ms = time_ms(backend, [&] { buffer.filled(bytes, 0x55); });
  return static_cast<double>(bytes) / median(times) / 1e6;
}

}  // namespace pixelrace
