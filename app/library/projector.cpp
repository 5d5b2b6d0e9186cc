#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "cuda/base/error.hpp"
#include "pixelrace/pixelrace.hpp"
#include "render/frame/backends.hpp"
#include "render/frame/renderer.hpp"

namespace pixelrace {
namespace {

template <class Enum>
Enum named(const std::string& name, Names names, const char* what) {
  const auto found = std::find(names.begin(), names.end(), name);
  if (found == names.end())
    throw UsageError(fmt::format("{}: expected {}, found \"{}\"", what, fmt::join(names, "|"), name));
  return static_cast<Enum>(found - names.begin());
}

glm::dvec3 place_of(const ColouredPoint& point) { return {point.x, point.y, point.z}; }

bool fits_a_float(const ColouredPoint& point) {
  return glm::all(glm::lessThan(glm::abs(place_of(point)), glm::dvec3(1e38)));
}

/// The median of a sample, so that strays cannot pull the origin away from the bulk.
glm::dvec3 middle_of(const std::vector<ColouredPoint>& points) {
  glm::dvec3 middle(0);
  for (int axis = 0; axis < 3; ++axis) {
    std::vector<double> values;
    for (const size_t index : sample_indices(points.size(), 1024)) {
      if (fits_a_float(points[index])) values.push_back(place_of(points[index])[axis]);
    }
    std::sort(values.begin(), values.end());
    if (!values.empty()) middle[axis] = std::round(values[values.size() / 2]);
  }
  return middle;
}

}  // namespace

struct Projector::State {
  explicit State(BackendChoice choice) : renderer(make_backend(choice)) {}
  Renderer renderer;
  ModelPtr model;
};

Projector::Projector(const std::string& backend)
    : state_(std::make_unique<State>(named<BackendChoice>(backend, kBackendNames, "backend"))) {
  set_points({});
}
Projector::Projector(Projector&& other) noexcept = default;
Projector& Projector::operator=(Projector&& other) noexcept = default;
Projector::~Projector() = default;

std::string Projector::backend() const { return state_->renderer.backend().name(); }

void Projector::set_points(const std::vector<ColouredPoint>& points) {
  if (points.size() > kMaxPoints) throw UsageError("a cloud must have fewer than 2^32 points");
  auto cloud = std::make_shared<PointCloud>();
  cloud->origin = middle_of(points);
  cloud->has_colour = true;
  cloud->points.resize(std::count_if(points.begin(), points.end(), fits_a_float));
  auto next = cloud->points.begin();
  for (const ColouredPoint& point : points) {
    if (!fits_a_float(point)) continue;
    const glm::vec3 local(place_of(point) - cloud->origin);
    *next++ = {local.x, local.y, local.z, make_rgb(point.red, point.green, point.blue)};
  }
  update_bounds(*cloud);
  PaintRequest own_colours;
  own_colours.colouring.by = "rgb";
  Progress progress;
  state_->model = prepare(std::move(cloud), own_colours, progress);
}

ProjectedImage Projector::project(const PinholeCamera& camera, const ProjectionOptions& options) {
  if (options.point_size < 1 || options.point_size > 64)
    throw UsageError(fmt::format("point_size: expected 1 to 64, found {}", options.point_size));
  Scene scene{.depth_test = named<DepthTest>(options.depth_test, kDepthTestNames, "depth_test")};
  scene.camera.intrinsics = Auto<4>::of({camera.fx, camera.fy, camera.cx, camera.cy});
  scene.camera.extrinsic = Auto<16>::of(camera.extrinsic);
  scene.look.point_size = Auto<1>::of({static_cast<double>(options.point_size)});
  scene.look.shading = options.eye_dome_lighting ? Shading::kEyeDome : Shading::kNone;
  scene.look.background = kTransparent;
  const Image image = state_->renderer.render(scene, state_->model, {camera.width, camera.height});
  const auto* bytes = reinterpret_cast<const uint8_t*>(image.pixels.data());
  return {image.width,
          image.height,
          {bytes, bytes + image.pixels.size() * sizeof(Rgba)},
          state_->renderer.depth().pixels};
}

}  // namespace pixelrace
