// Framing, moving the camera and picking. None of it involves a back end.
#include <algorithm>

#include "cuda/base/error.hpp"
#include "cuda/base/random.hpp"
#include "render/camera/navigation.hpp"
#include "render/camera/queries.hpp"
#include "render/cloud/demos.hpp"
#include "tests/render/oracle.hpp"

namespace pixelrace {
namespace {

constexpr Size kSize{160, 90};
constexpr std::array kLenses{Lens::kPerspective, Lens::kOrthographic};
const glm::dvec3 kUtm{512'345.678, 5'412'345.678, 312.5};

std::vector<Point> box_of_points(size_t count, const glm::dvec3& half) {
  Random random(3);
  std::vector<Point> points(count);
  for (Point& point : points) {
    const glm::vec3 p(half * glm::dvec3{random.between(-1, 1), random.between(-1, 1), random.between(-1, 1)});
    point = {p.x, p.y, p.z, 0x808080};
  }
  return points;
}

/// The first `count` points must all be in view, and span most of the image one way or the other.
void expect_framed(const Camera& camera, const PointCloud& cloud, size_t count, Size size) {
  glm::dvec3 low(1e300), high(-1e300);
  for (size_t i = 0; i < count; ++i) {
    low = glm::min(low, camera.project(cloud.position(i)));
    high = glm::max(high, camera.project(cloud.position(i)));
  }
  EXPECT_GT(low.z, 0);
  EXPECT_GE(std::min(low.x, low.y), -0.5);
  EXPECT_LT(high.x, size.width - 0.5);
  EXPECT_LT(high.y, size.height - 0.5);
  // An orthographic scale follows the distance, and the eye must stay outside a deep cloud.
  EXPECT_GT(std::max((high.x - low.x) / size.width, (high.y - low.y) / size.height),
            camera.orthographic ? 0.55 : 0.8);
}

TEST(Framing, FillsTheImageFromEverySide) {
  PointCloud cloud = cloud_of(box_of_points(3000, {5, 3, 2}));
  cloud.origin = kUtm;
  const ModelPtr model = model_of(cloud);
  for (const Size size : {kSize, Size{50, 300}}) {
    for (const Lens lens : kLenses) {
      for (size_t preset = 0; preset < kPresetNames.size(); ++preset) {
        for (size_t axis = 0; axis < kUpAxisNames.size(); ++axis) {
          SCOPED_TRACE(testing::Message() << kPresetNames[preset] << ", up " << kUpAxisNames[axis]);
          const CameraSettings settings{
              .preset = static_cast<Preset>(preset), .up_axis = static_cast<UpAxis>(axis), .lens = lens};
          expect_framed(resolve_camera(settings, *model, size), cloud, cloud.size(), size);
        }
      }
    }
  }
}

TEST(Framing, AllowsForAnOffCentrePrincipalPoint) {
  const ModelPtr model = model_of(cloud_of(box_of_points(3000, {5, 3, 2})));
  for (const Lens lens : kLenses) {
    const CameraSettings settings{.lens = lens, .intrinsics = Auto<4>::of({120, 100, 55, 60})};
    expect_framed(resolve_camera(settings, *model, kSize), unpacked(*model->cloud), 3000, kSize);
  }
}

TEST(Framing, KeepsAGivenTargetInTheMiddle) {
  const ModelPtr model = model_of(cloud_of(box_of_points(3000, {5, 3, 2})));
  const glm::dvec3 target(4, -2, 1);
  const Camera camera = resolve_camera({.target = to_setting(target)}, *model, kSize);
  EXPECT_LT(glm::distance(camera.target(), target), 1e-12);
  for (uint32_t i = 0; i < model->cloud->size(); ++i) {
    const glm::dvec3 p = camera.project(model->cloud->position({0, i}));
    ASSERT_TRUE(p.x > 0 && p.x < kSize.width && p.y > 0 && p.y < kSize.height && p.z > 0) << "point " << i;
  }
}

TEST(Framing, PutsASinglePointInTheMiddle) {
  Renderer renderer(make_cpu_backend());
  for (const size_t copies : {1, 500}) {
    PointCloud cloud = cloud_of(std::vector<Point>(copies, {1, -2, 3, 0xABCDEF}));
    cloud.origin = kUtm;
    for (const Lens lens : kLenses) {
      const Image image = renderer.render({.camera = {.lens = lens}}, model_of(cloud), {201, 121});
      EXPECT_EQ(image.at(100, 60), opaque(0xABCDEF));
      EXPECT_LT(count_covered(renderer.cells()), 50U);
    }
  }
}

TEST(Framing, SeesAFlatCloudFaceOn) {
  for (int axis = 0; axis < 3; ++axis) {
    glm::dvec3 half(4);
    half[axis] = 0;
    const ModelPtr model = model_of(cloud_of(box_of_points(3000, half)));
    const Camera camera = resolve_camera({}, *model, kSize);
    EXPECT_NEAR(std::fabs(camera.forward[axis]), 1, 1e-12);
    expect_framed(camera, unpacked(*model->cloud), 3000, kSize);
  }
}

TEST(Framing, IgnoresStrays) {
  std::vector<Point> points = box_of_points(3000, {5, 3, 2});
  points.insert(points.end(), {{1e6, 0, 0, 1}, {0, -4e4, 9, 1}, {0, 0, 1e30F, 1}});
  const ModelPtr model = model_of(cloud_of(points));
  expect_framed(resolve_camera({}, *model, kSize), unpacked(*model->cloud), 3000, kSize);
}

TEST(Framing, FindsTheCloudAgainWithoutTurning) {
  const ModelPtr model = model_of(cloud_of(box_of_points(3000, {5, 3, 2})));
  for (const Lens lens : kLenses) {
    CameraSettings settings{.eye = Auto<3>::of({90, 5, 7}), .target = Auto<3>::of({99, 1, 2}), .lens = lens};
    Camera camera = resolve_camera(settings, *model, kSize);
    const glm::dvec3 forward = camera.forward;
    frame_cloud(camera, model->framed, *model, settings, kSize);
    store_pose(camera, settings);
    camera = resolve_camera(settings, *model, kSize);
    EXPECT_LT(glm::distance(camera.forward, forward), 1e-12);
    expect_framed(camera, unpacked(*model->cloud), 3000, kSize);
  }
}

TEST(Framing, IsTheSameForAThinnedCloud) {
  Progress progress;
  const PointCloud knot = generate(Demo::kKnot, 20'000).read(0, progress);
  const ModelPtr thin = model_of(thinned(knot, 5000));
  EXPECT_EQ(thin->cloud->size(), 5000U);
  EXPECT_EQ(resolve_camera({}, *thin, kSize).forward, resolve_camera({}, *model_of(knot), kSize).forward);
}

TEST(Framing, RefusesCamerasThatCannotExist) {
  const ModelPtr model = model_of(cloud_of(box_of_points(10, {1, 1, 1})));
  const auto origin = Auto<3>::of({0, 0, 0}), above = Auto<3>::of({0, 0, 1});
  for (const CameraSettings& settings : std::vector<CameraSettings>{
           {.eye = above, .target = above},
           {.eye = origin, .target = above, .up = above},
           {.eye = origin, .target = above, .up = origin},
           {.intrinsics = Auto<4>::of({0, 100, 5, 5})},
           {.extrinsic = Auto<16>::of({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1})},
           {.extrinsic = Auto<16>::of({1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 3, 4, 5, 1})}}) {
    EXPECT_THROW(resolve_camera(settings, *model, kSize), UsageError);
  }
}

TEST(Framing, SaysWhyAFrameIsEmpty) {
  const ModelPtr model = model_of(cloud_of(box_of_points(100, {1, 1, 1})));
  const auto reason = [&](const Scene& scene, const char* word) {
    return std::string(why_empty(*model_for(scene, model), resolve_camera(scene.camera, *model, kSize)))
               .find(word) != std::string::npos;
  };
  EXPECT_TRUE(reason({.clip = {Auto<3>::of({2, 2, 2})}}, "clip box"));
  EXPECT_TRUE(reason(look_at({5, 0, 0}, {6, 0, 0}, {0, 0, 1}, 60, kSize).scene, "behind"));
  EXPECT_TRUE(reason(look_at({5, 0, 0}, {4, 1, 0}, {0, 0, 1}, 5, kSize).scene, "field of view"));
}

class Navigation : public testing::Test {
 protected:
  Camera resolve(const CameraSettings& settings) const { return resolve_camera(settings, *model_, kSize); }

  /// As the window does between one move and the next.
  Camera through_settings(const Camera& camera, CameraSettings settings) const {
    store_pose(camera, settings);
    return resolve(settings);
  }

  /// Both lenses, each plain, stretched, and with pixels that are not square.
  static std::vector<CameraSettings> cameras() {
    std::vector<CameraSettings> all;
    for (const Lens lens : kLenses) {
      const CameraSettings plain{
          .eye = to_setting(kUtm + glm::dvec3(-9, 4, 6)), .target = to_setting(kUtm), .lens = lens};
      all.push_back(plain);
      all.emplace_back(plain).stretch = Auto<3>::of({1, 2, 5});
      all.emplace_back(plain).intrinsics = Auto<4>::of({120, 80, 55, 60});
    }
    return all;
  }

  static double pixels_between(const glm::dvec3& a, const glm::dvec3& b) {
    return std::hypot(a.x - b.x, a.y - b.y);
  }

 private:
  ModelPtr model_ = model_of(cloud_of(box_of_points(100, {1, 1, 1})));
};

TEST_F(Navigation, AnglesMeanWhatTheySay) {
  const auto angles = [&](const glm::dvec3& line_of_sight, const glm::dvec3& up) {
    const Angles found = angles_of(resolve(look_at({0, 0, 0}, line_of_sight, up, 60, kSize).scene.camera));
    return glm::dvec3(found.yaw, found.pitch, found.roll);
  };
  EXPECT_LT(glm::distance(angles({1, 0, 0}, {0, 0, 1}), {90, 0, 0}), 1e-9);
  EXPECT_LT(glm::distance(angles({0, 1, 1}, {0, 0, 1}), {0, 45, 0}), 1e-9);
  EXPECT_LT(glm::distance(angles({0, 1, 0}, {1, 0, 1}), {0, 0, 45}), 1e-9);
}

TEST_F(Navigation, AnglesRoundTripAndKeepThePivot) {
  Random random(1);
  for (CameraSettings settings : cameras()) {
    for (int trial = 0; trial < 70; ++trial) {
      settings.up_axis = static_cast<UpAxis>(trial % kUpAxisNames.size());
      Angles wanted{random.between(-179, 179), random.between(-89, 89), random.between(-179, 179)};
      if (trial < 14) {
        wanted.pitch = trial < 7 ? 90 : -90;
        wanted.roll = 0;
      }
      Camera camera = resolve(settings);
      set_angles(camera, wanted);
      camera = through_settings(camera, settings);
      const Angles found = angles_of(camera);
      ASSERT_NEAR(found.yaw, wanted.yaw, 1e-5);
      ASSERT_NEAR(found.pitch, wanted.pitch, 1e-5);
      ASSERT_NEAR(found.roll, wanted.roll, 1e-5);
      ASSERT_LT(glm::distance(camera.target(), kUtm), 1e-7);
    }
  }
}

TEST_F(Navigation, OrbitStopsAtThePoleAndComesBack) {
  Camera camera = resolve(cameras()[0]);
  const Angles before = angles_of(camera);
  orbit(camera, 10, -500);
  EXPECT_NEAR(angles_of(camera).pitch, -90, 1e-6);
  orbit(camera, -10, 90 + before.pitch);
  EXPECT_LT(glm::distance(camera.eye, resolve(cameras()[0]).eye), 1e-6);
}

TEST_F(Navigation, PanMovesThePivotByThatManyPixels) {
  for (const CameraSettings& settings : cameras()) {
    Camera camera = resolve(settings);
    const glm::dvec3 before = camera.project(kUtm);
    pan(camera, 17, -5);
    EXPECT_LT(
        pixels_between(through_settings(camera, settings).project(kUtm), before + glm::dvec3(17, -5, 0)),
        1e-5);
  }
}

TEST_F(Navigation, ZoomKeepsItsAnchorAndEnlargesAroundIt) {
  for (CameraSettings settings : cameras()) {
    for (const double factor : {1.25, 0.5, 30.0}) {
      Camera camera = resolve(settings);
      const glm::dvec3 pixel(31, 70, 0);
      const glm::dvec3 anchor = camera.unproject(31, 70, 0.7 * camera.distance);
      const glm::dvec3 beside = camera.unproject(32, 70, 0.7 * camera.distance);
      zoom_toward(camera, settings, anchor, factor);
      store_pose(camera, settings);
      camera = resolve(settings);
      EXPECT_LT(pixels_between(camera.project(anchor), pixel), 1e-4);
      EXPECT_NEAR(pixels_between(camera.project(beside), pixel), factor, 1e-4);
    }
  }
}

TEST_F(Navigation, EndlessZoomingLeavesACameraThatExists) {
  for (CameraSettings settings : cameras()) {
    for (int step = 0; step < 600; ++step) {
      Camera camera = resolve(settings);
      zoom_toward(camera, settings, camera.target(), step < 200 ? 2 : 0.5);
      store_pose(camera, settings);
      ASSERT_TRUE(std::isfinite(resolve(settings).project(kUtm).z));
    }
  }
}

TEST_F(Navigation, ANewPivotComesToTheMiddle) {
  for (const CameraSettings& settings : cameras()) {
    Camera camera = resolve(settings);
    const glm::dvec3 place = camera.unproject(20, 30, 5), forward = camera.forward;
    set_pivot(camera, place);
    camera = through_settings(camera, settings);
    EXPECT_LT(glm::distance(camera.target(), place), 1e-7);
    EXPECT_LT(glm::distance(camera.forward, forward), 1e-7);
  }
}

CameraView sight_of(const TestView& shot, const Model& model) {
  return make_camera_view(resolve_camera(shot.scene.camera, model, shot.size), shot.scene.look, model,
                          shot.size);
}

std::optional<size_t> picked_row(const Model& model, const CameraView& camera_view, int x, int y,
                                 int tolerance) {
  const std::optional<PointId> point = pick(model, camera_view, x, y, tolerance);
  return point ? std::optional(model.cloud->rank(*point)) : std::nullopt;
}

TEST(SwitchingLens, CutsNothingOffAndKeepsTheZoomBothWays) {
  const ModelPtr model = model_of(cloud_of(box_of_points(3000, {5, 3, 2})));
  CameraSettings settings{.eye = to_setting({0.1, -0.4, 0.2}), .target = to_setting({0, 0, 0})};
  const auto resolve = [&] { return resolve_camera(settings, *model, kSize); };
  const auto scale = [&] { return resolve().pixel_width_at(resolve().distance); };
  const double close = scale();

  switch_lens(settings, Lens::kOrthographic, *model, kSize);
  EXPECT_NEAR(scale(), close, 1e-12);
  Camera camera = resolve();
  zoom_toward(camera, settings, camera.target(), 0.01);
  orbit(camera, 70, 0);
  keep_cloud_in_front(camera, settings, *model);
  store_pose(camera, settings);
  for (uint32_t i = 0; i < model->cloud->size(); ++i)
    ASSERT_GT(resolve().to_camera_space(model->cloud->position({0, i})).z, 0);

  switch_lens(settings, Lens::kPerspective, *model, kSize);
  EXPECT_NEAR(scale(), 100 * close, 1e-9);
  EXPECT_LT(glm::length(resolve().target()), 1e-9);
}

TEST(SecondCamera, KeepsItsOwnLensOnAnRgbdFrame) {
  PointCloud cloud = cloud_of(box_of_points(10, {1, 1, 1}));
  cloud.sensor = {525, 525, 319.5, 239.5, 640, 480};
  const ModelPtr model = model_of(cloud);
  const auto lens_for = [&](const std::array<double, 4>& numbers) {
    return resolve_camera({.intrinsics = Auto<4>::of(numbers)}, *model, {1280, 720}).lens;
  };
  EXPECT_EQ(lens_for({910, 908, 645.25, 362.75}), (Intrinsics{910, 908, 645.25, 362.75, 1280, 720}));
  EXPECT_EQ(lens_for({525, 525, 319.5, 239.5}).fx, 787.5) << "the sensor's own is fitted to the image";
}

TEST(Picking, FindsThePointThatEachPixelShows) {
  const Size size{31, 17};
  std::vector<TestView> shots{oblique(size), orthographic(oblique(size), 1), oblique(size), oblique(size),
                              oblique(size)};
  shots[2].scene.look = {.point_size = Auto<1>::of({4}), .shape = PointShape::kRound};
  shots[3].scene.look.world_size = Auto<1>::of({0.4});
  shots[4].scene.clip.min = Auto<3>::of({0, -9, -9});
  for (const TestView& shot : shots) {
    for (const size_t count : {60, 5000}) {
      const ModelPtr model = model_of(scatter(shot, count, {2, 9}), shot.scene);
      const Hits hits = expected_hits(shot, unpacked(*model->cloud));
      const CameraView camera_view = sight_of(shot, *model);
      for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) {
          const auto expected = hits.at(x, y).empty() ? std::nullopt : std::optional(hits.at(x, y)[0].point);
          ASSERT_EQ(picked_row(*model, camera_view, x, y, 0), expected) << x << ", " << y;
        }
      }
    }
  }
}

TEST(Picking, ReachesForTheClosestPixelWithinItsTolerance) {
  const TestView shot = head_on(kSize);
  const ModelPtr model =
      model_of(cloud_of({shot.point_at(1, 1, 9, 5), shot.point_at(6, 1, 2, 5), shot.point_at(6, 1, 2, 4)}));
  const CameraView camera_view = sight_of(shot, *model);
  EXPECT_EQ(picked_row(*model, camera_view, 3, 1, 1), std::nullopt);
  EXPECT_EQ(picked_row(*model, camera_view, 3, 1, 5), 0U) << "closer on the screen, though farther away";
  EXPECT_EQ(picked_row(*model, camera_view, 4, 1, 5), 2U) << "the winner of the tie";
  EXPECT_EQ(picked_row(*model, camera_view, -1, -1, 2), 0U);
  EXPECT_EQ(picked_row(*model, camera_view, 500, -40, 5), std::nullopt);
}

}  // namespace
}  // namespace pixelrace
