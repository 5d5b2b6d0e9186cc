#include "app/bench/frames.hpp"

#include <tbb/info.h>

#include <algorithm>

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

Scene benchmark_scene() {
  Scene scene;
  scene.look.point_size = Auto<1>::of({1});
  scene.look.shading = Shading::kNone;
  scene.lab.order = PointOrder::kSpatial;
  return scene;
}

void orbit_a_step(Scene& scene, Camera camera) {
  orbit(camera, kDegreesPerFrame, 0);
  store_pose(camera, scene.camera);
}

/// It has all the points unpacked, in spatial order.
class Baseline {
 public:
  /// The renderer must have drawn the cloud.
  Baseline(Renderer& renderer, const Cloud& cloud)
      : renderer_(renderer), cloud_(cloud), ends_(cloud.sites.size()) {
    Point* next = points_.reserve(cloud.size());
    for (size_t site = 0; site < ends_.size(); ends_[site++] = next) {
      for (size_t tile = 0; tile < cloud.tiles.size(); ++tile) {
        if (cloud.tiles[tile].site != site) continue;
        backend_.run(UnpackPoints{cloud.tile(tile).size(), renderer.rasteriser().residency().fetch(tile),
                                  nullptr, next});
        next += cloud.tile(tile).size();
      }
    }
  }

  /// A whole frame, for the renderer's last view.
  double time() {
    const CameraView& camera_view = renderer_.frame().request.camera_view;
    std::vector<Projection> projections;
    projections.reserve(cloud_.sites.size());
    for (const Site& site : cloud_.sites) projections.push_back(camera_view.view_of(site).projection);
    const Resolve resolve{camera_view.image, cells_.reserve(camera_view.image.area()), 0,
                          pixels_.reserve(camera_view.image.area())};
    return time_ms(backend_, [&] {
      cells_.filled(camera_view.image.area(), 0xFF);
      const Point* first = points_.data();
      for (size_t site = 0; site < ends_.size(); first = ends_[site++])
        backend_.draw_baseline(first, ends_[site] - first, projections[site], cells_.data());
      backend_.run(resolve);
    });
  }

  /// Of its last frame and the renderer's, which must have been checked.
  bool are_exact() const {
    const Raster<Cell> exact = renderer_.exact_cells();
    return renderer_.cells() == exact && renderer_.download(cells_.data()) == exact;
  }

 private:
  Renderer& renderer_;
  Backend& backend_ = renderer_.backend();
  const Cloud& cloud_;
  /// Of each site's points.
  std::vector<const Point*> ends_;
  Buffer<Point> points_{backend_};
  Buffer<Cell> cells_{backend_};
  Buffer<Rgba> pixels_{backend_};
};

double time_high_quality(Renderer& renderer, const CameraSettings& camera, const ModelPtr& model, Size size) {
  Scene scene{.camera = camera, .look = {.shading = Shading::kEyeDome, .quality = Quality::kHigh}};
  std::vector<double> times(renderer.backend().abilities().frames_are_cheap ? 9 : 3);
  for (double& ms : times) {
    renderer.draw(scene, model, size);
    ms = renderer.frame().ms;
    orbit_a_step(scene, renderer.frame().camera);
  }
  return median(times);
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
  Scene scene = benchmark_scene();
  renderer.draw(scene, model, size, {.check = true});  // uploads, and allocates every buffer
  Baseline plain(renderer, *model->cloud);

  for (const NamedView& view : kViews) {
    BenchmarkRow row{
        .scene = name, .view = view.name, .size = size, .points = model->cloud->size(), .exact = true};
    row.bytes_per_point =
        static_cast<double>(drawn_bytes_of(*model)) / static_cast<double>(std::max<uint64_t>(row.points, 1));
    scene.camera = camera_for(view, *model, side);
    std::vector<double> times, baseline, eye_dome;
    for (int frame = 0; frame < frames; ++frame) {
      renderer.draw(scene, model, size, {.check = true});
      const Frame drawn = renderer.frame();
      times.push_back(drawn.ms);
      // Checking leaves the GPU idle, which would slow the next frame if it came last.
      plain.time();
      row.exact = row.exact && plain.are_exact();
      if (frame == 0) {
        row.jump_ms = drawn.ms;
        row.covered_pixels = drawn.tally.covered;
      }

      Scene shaded = scene;
      shaded.look.shading = Shading::kEyeDome;
      renderer.draw(shaded, model, size);
      eye_dome.push_back(renderer.frame().passes[1].ms - drawn.passes[1].ms);
      baseline.push_back(plain.time());
      orbit_a_step(scene, drawn.camera);
    }
    row.ms = median(times);
    row.baseline_ms = median(baseline);
    row.eye_dome_ms = median(eye_dome);
    row.high_quality_ms = time_high_quality(renderer, camera_for(view, *model, side), model, size);
    sink(row);
  }
}

std::vector<StreamingTiming> benchmark_streaming(Renderer& renderer, const ModelPtr& model, double side,
                                                 Size size, size_t free_bytes) {
  std::vector<StreamingTiming> timings;
  for (const NamedView& view : kViews) {
    renderer.release_model();
    Buffer<uint8_t> ballast(renderer.backend());
    ballast.reserve(std::max(renderer.backend().free_memory(), free_bytes) - free_bytes);
    Scene scene = benchmark_scene();
    renderer.draw(scene, model, size, {.may_thin = true});  // as it is opened, from afar
    scene.camera = camera_for(view, *model, side);
    std::vector<double> moving(31), whole(5);
    const auto time_frame = [&](bool may_thin) {
      const Stopwatch watch;
      renderer.draw(scene, model, size, {.may_thin = may_thin});
      return watch.ms();
    };
    for (double& ms : moving) {
      ms = time_frame(true);
      orbit_a_step(scene, renderer.frame().camera);
    }
    for (double& ms : whole) {
      orbit_a_step(scene, renderer.frame().camera);
      ms = time_frame(false);
    }
    const Raster<Cell> streamed = renderer.cells();
    ballast.release();
    renderer.draw(scene, model, size, {.check = true});
    timings.push_back({view.name, median(moving), std::ranges::max(moving), median(whole),
                       streamed == renderer.exact_cells()});
  }
  return timings;
}

size_t drawn_bytes_of(const Model& model) {
  size_t bytes = 0;
  for (const Cloud::Member& member : model.cloud->tiles) bytes += member.tile->drawn_bytes().size();
  return bytes;
}

EmulatorTiming benchmark_emulator() {
  constexpr Size kSize{1280, 720};
  Progress progress;
  const ModelPtr model = prepare(
      build_cloud(generate(Demo::kKnot, default_point_count(Demo::kKnot)), false, progress), {}, progress);
  Renderer renderer(make_cpu_backend());
  renderer.draw({.depth_test = kNaiveTest}, model, kSize);
  RasterRequest request = renderer.frame().request;
  request.is_emulated = true;
  FragmentDrawer drawer(renderer.backend(), renderer.rasteriser().feed());
  Buffer<Cell> cells(renderer.backend());
  std::vector<double> times(7);
  for (double& ms : times)
    ms = time_ms(renderer.backend(),
                 [&] { drawer.draw(request, 0, cells.reserve(request.camera_view.image.area())); });
  return {model->cloud->size(), drawer.emulator().thread_instructions(), median(times),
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
