// Lenses that distort, the nudge, and photographs.
#include "cuda/base/random.hpp"
#include "render/camera/queries.hpp"
#include "tests/render/support.hpp"

namespace pixelrace {
namespace {

constexpr Size kFrameSize{160, 120};

Scene calibrated_scene() {
  Scene scene = plain_scene();
  scene.camera.intrinsics = Auto<4>::of({90, 95, 80.25, 59.5});
  scene.camera.extrinsic = Auto<16>::of({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1});
  return scene;
}

std::vector<Point> points_all_around() {
  Random random(29);
  std::vector<Point> points(30'000);
  for (Point& point : points) {
    const auto between = [&](double low, double high) {
      return static_cast<float>(random.between(low, high));
    };
    point = {between(-5, 5), between(-5, 5), between(-1, 6), static_cast<Rgb>(&point - points.data())};
  }
  return points;
}

/// OpenCV's formulas. The lens of five coefficients turns back at a radius of 1.83, and sees nothing beyond.
std::optional<glm::ivec2> pixel_through(const CameraSettings& camera, const Point& point) {
  const auto& k = camera.distortion.values;
  const double x = double{point.x} / point.z, y = double{point.y} / point.z, r = std::hypot(x, y),
               angle = std::atan(r);
  if (point.z <= 0 || (!camera.is_fisheye && r > 1.7)) return std::nullopt;
  const double q = camera.is_fisheye ? angle * angle : r * r, radial = 1 + k[0] * q + k[1] * q * q;
  const glm::dvec2 bent = camera.is_fisheye
                              ? glm::dvec2(x, y) * (radial * angle / r)
                              : glm::dvec2(x * radial + 2 * k[2] * x * y + k[3] * (q + 2 * x * x),
                                           y * radial + 2 * k[3] * x * y + k[2] * (q + 2 * y * y));
  const glm::ivec2 pixel(std::floor(90 * bent.x + camera.skew * bent.y + 80.75),
                         std::floor(95 * bent.y + 60));
  const bool lands =
      pixel.x >= 0 && pixel.y >= 0 && pixel.x < kFrameSize.width && pixel.y < kFrameSize.height;
  return lands ? std::optional(pixel) : std::nullopt;
}

std::vector<Scene> distorting_scenes() {
  std::vector<Scene> scenes(2, calibrated_scene());
  scenes[0].camera.distortion = Auto<14>::of({-0.1, 0, 0.002, -0.001});
  scenes[0].camera.skew = 3;
  scenes[1].camera.distortion = Auto<14>::of({0.05, -0.01});
  scenes[1].camera.is_fisheye = true;
  return scenes;
}

class LensTest : public BackendTest {};
ON_BOTH_BACKENDS(LensTest);

TEST_P(LensTest, PointsLandWhereOpenCvsFormulasPutThem) {
  std::vector<Point> points = points_all_around();
  // Near its turning point the lens is cut off with a margin, so no point lies there.
  std::erase_if(points, [](const Point& p) { return std::fabs(std::hypot(p.x, p.y) / p.z - 1.8) < 0.1; });
  const ModelPtr model = model_of(cloud_of(points));
  for (const Scene& scene : distorting_scenes()) {
    Raster<Cell> expected(kFrameSize.width, kFrameSize.height, kEmptyCell);
    for (const Point& point : points) {
      if (const auto at = pixel_through(scene.camera, point))
        expected.at(at->x, at->y) =
            std::min(expected.at(at->x, at->y), make_cell(bits_of(point.z), point.colour));
    }
    renderer().draw(scene, model, kFrameSize);
    const Raster<Cell> drawn = renderer().cells();
    size_t differing = 0;
    for (size_t i = 0; i < drawn.pixels.size(); ++i)
      differing += drawn.pixels[i] != expected.pixels[i] ? 1 : 0;
    EXPECT_GT(count_covered(expected), 5000);
    EXPECT_LE(differing, 4);
  }
}

TEST_P(LensTest, TheCpuTheIndexThePointerAndTheRaceLabAgree) {
  const ModelPtr model = model_of(cloud_of(points_all_around()));
  Renderer cpu(make_cpu_backend());
  for (Scene scene : distorting_scenes()) {
    for (const double point_size : {1.0, 4.0}) {
      scene.look.point_size = Auto<1>::of({point_size});
      scene.depth_test = kAtomicTest;
      renderer().draw(scene, model, kFrameSize, {.check = true});
      EXPECT_EQ(renderer().frame().tally.wrong(), 0);
      const Raster<Cell> cells = renderer().cells();
      const CameraView view = renderer().frame().request.camera_view;
      cpu.draw(scene, model, kFrameSize);
      EXPECT_TRUE(same(cells, cpu.cells()));
      const Raster<uint64_t> rows = nearest_ranks(*model, view, Progress());
      for (int i = 0; i < static_cast<int>(cells.pixels.size()); i += 37) {
        const int x = i % kFrameSize.width, y = i / kFrameSize.width;
        const std::optional<PointId> picked = pick(*model, view, x, y, 0);
        const uint64_t row = cells.at(x, y) == kEmptyCell ? kNoRank : colour_of(cells.at(x, y));
        ASSERT_EQ(rows.at(x, y), row) << x << ", " << y;
        ASSERT_EQ(picked ? model->cloud->rank(*picked) : kNoRank, row) << x << ", " << y;
      }
      scene.depth_test = kNaiveTest;
      renderer().draw(scene, model, kFrameSize, {.check = true});
      EXPECT_TRUE(same(renderer().exact_cells(), cells));
    }
  }
}

TEST(DistortingCamera, UnprojectsWhatItProjects) {
  const ModelPtr model = model_of(cloud_of({{0, 0, 1, 0}}));
  for (const Scene& scene : distorting_scenes()) {
    const Camera camera = resolve_camera(scene.camera, *model, kFrameSize);
    EXPECT_LT(glm::length(camera.project(camera.unproject(10, 100, 3)) - glm::dvec3(10, 100, 3)), 1e-6);
  }
}

TEST(Nudge, MovesAndTurnsTheCameraAsItsNamesSay) {
  const ModelPtr model = model_of(cloud_of({{0, 0, 1, 0}}));
  const auto nudged = [&](const std::array<double, 6>& nudge) {
    CameraSettings settings = calibrated_scene().camera;
    settings.nudge = nudge;
    return resolve_camera(settings, *model, kFrameSize);
  };
  EXPECT_LT(glm::distance(nudged({1, 2, 3, 10, 20, 30}).eye, {1, 2, 3}), 1e-12);
  EXPECT_LT(glm::distance(nudged({0, 0, 0, 90, 0, 0}).forward, {0, -1, 0}), 1e-12);
  EXPECT_LT(glm::distance(nudged({0, 0, 0, 0, 90, 0}).forward, {1, 0, 0}), 1e-12);
  EXPECT_LT(glm::distance(nudged({0, 0, 0, 0, 0, 90}).right, {0, 1, 0}), 1e-12);
}

TEST_P(LensTest, APhotographIsFittedAsItsLensIs) {
  Image photo(4, 2, opaque(0x204060));
  photo.at(0, 0) = opaque(0xA0C0E0);
  const ModelPtr bare = model_of(cloud_of({{1, 0, 2, 0xFF0000}}));
  const auto cloud = std::make_shared<Cloud>(*bare->cloud);
  cloud->photo = std::make_shared<Image>(photo);
  Scene scene = calibrated_scene();
  scene.source.photo = "a.png";
  scene.colouring.by = "rgb";
  scene.camera.intrinsics = Auto<4>::of({2, 2, 2, 1});
  Progress progress;
  const ModelPtr model = prepare(cloud, ModelRequest(scene), progress);
  photo.at(3, 1) = opaque(0xFF0000);
  EXPECT_TRUE(same(renderer().render(scene, model, {4, 2}), photo));
  EXPECT_EQ(renderer().render(scene, model, {2, 1}).pixels,
            (std::vector{opaque(0x406080), opaque(0xFF0000)}));
  const Image wider = renderer().render(scene, model, {6, 2});
  EXPECT_EQ(wider.at(0, 0), opaque(kBackground));
  EXPECT_EQ(wider.at(1, 0), opaque(0xA0C0E0));
  EXPECT_EQ(wider.at(4, 1), opaque(0xFF0000));
  scene.look.photo_opacity = 0.5;
  scene.look.background = 0;
  EXPECT_EQ(renderer().render(scene, model, {4, 2}).at(0, 0), opaque(0x506070));
  scene.look.background = kTransparent;
  EXPECT_EQ(renderer().render(scene, model, {4, 2}).at(0, 0), (opaque(0xA0C0E0) & 0x80FFFFFF));
}

}  // namespace
}  // namespace pixelrace
