// Which pixels a cloud's points land on, and which point wins.
#include <algorithm>
#include <limits>

#include "cuda/base/error.hpp"
#include "tests/render/oracle.hpp"

namespace pixelrace {
namespace {

constexpr Size kSize{101, 37};
constexpr Range kDepths{2, 9};
constexpr float kNan = std::numeric_limits<float>::quiet_NaN(),
                kInfinity = std::numeric_limits<float>::infinity();
const glm::dvec3 kUtm{512'345.678, 5'412'345.678, 312.5};

class GeometryTest : public BackendTest {
 protected:
  /// Every exact depth test must draw what the oracle does. Returns the number of pixels covered.
  size_t check(const TestView& shot, const PointCloud& cloud) {
    const Image expected = expected_image(shot, cloud);
    const ModelPtr model = model_of(cloud, shot.scene);
    Scene scene = shot.scene;
    for (const DepthTest test : kExactTests) {
      scene.depth_test = test;
      EXPECT_TRUE(same(renderer().render(scene, model, shot.size), expected)) << name_of(test);
    }
    return count_covered(renderer().cells());
  }

  /// One point at a time cannot race, so even the racy tests must find its pixels.
  void check_alone(const TestView& shot, const Point& point) {
    const PointCloud cloud = cloud_of({point});
    const ModelPtr model = model_of(cloud, shot.scene);
    Scene scene = shot.scene;
    for (size_t test = 0; test < kBuiltInTests; ++test) {
      scene.depth_test = static_cast<DepthTest>(test);
      EXPECT_TRUE(same(renderer().render(scene, model, shot.size), expected_image(shot, cloud)))
          << kDepthTestNames[test];
    }
    EXPECT_GT(count_covered(renderer().cells()), 0U);
  }
};
ON_BOTH_BACKENDS(GeometryTest);

TEST_P(GeometryTest, MatchesTheOracleAtAwkwardSizes) {
  for (const Size size : {Size{1, 1}, Size{101, 37}, Size{257, 3}, Size{3, 130}}) {
    const TestView shot = oblique(size);
    EXPECT_GT(check(shot, scatter(shot, 5000, kDepths)), static_cast<size_t>(size.width * size.height / 2));
  }
}

TEST_P(GeometryTest, DrawsTheFirstAndLastPointWhateverTheCount) {
  const TestView shot = head_on({97, 61});
  for (const size_t count : {1, 2, 63, 64, 65, 257, 2047, 2048, 2049, 4097}) {
    std::vector<Point> points;
    for (int i = 0; i < static_cast<int>(count); ++i) {
      const int row = i / shot.size.width;
      points.push_back(shot.point_at(i % shot.size.width, row, 3, 0x400000 + i));
    }
    EXPECT_EQ(check(shot, cloud_of(points)), count);
  }
}

TEST_P(GeometryTest, ReachesEveryCornerAndNoFurther) {
  const TestView shot = oblique(kSize);
  const double right = kSize.width - 1, bottom = kSize.height - 1;
  for (const double x : {-0.49, right + 0.49}) {
    for (const double y : {-0.49, bottom + 0.49}) check_alone(shot, shot.point_at(x, y, 3, 0xABCDEF));
  }
  EXPECT_EQ(check(shot, cloud_of({shot.point_at(-0.51, 5, 3, 1), shot.point_at(right + 0.51, 5, 3, 2),
                                  shot.point_at(5, -0.51, 3, 3), shot.point_at(5, bottom + 0.51, 3, 4)})),
            0U);
}

TEST_P(GeometryTest, APointOnAnEdgeGoesRightAndDown) {
  EXPECT_EQ(check(head_on({8, 6}), cloud_of({{0, 0, 3, 0xABCDEF}})), 1U);
  EXPECT_EQ(colour_of(renderer().cell_at(4, 3)), 0xABCDEFU);
}

TEST_P(GeometryTest, DrawsBlackAndWhitePoints) {
  const TestView shot = head_on(kSize);
  check_alone(shot, shot.point_at(7, 9, 3, 0xFFFFFF));
  EXPECT_EQ(check(shot, cloud_of({shot.point_at(7, 9, 3, 0), shot.point_at(8, 9, 3, 0xFFFFFF)})), 2U);
}

TEST_P(GeometryTest, TiesGoToTheSmallestColourInAnyOrder) {
  const TestView shot = head_on({21, 13});
  PointCloud cloud = scatter(shot, 9000, {3, 3});
  EXPECT_EQ(check(shot, cloud), 21U * 13);
  std::reverse(cloud.points.begin(), cloud.points.end());
  EXPECT_EQ(check(shot, cloud), 21U * 13);
}

TEST_P(GeometryTest, DrawsNothingBehindTheCamera) {
  for (const TestView& shot : {oblique(kSize), orthographic(oblique(kSize), 1)}) {
    EXPECT_EQ(check(shot, scatter(shot, 3000, {-9, -0.01})), 0U);
    EXPECT_GT(check(shot, scatter(shot, 200, {-9, 9})), 0U);
  }
  EXPECT_EQ(check(head_on(kSize), cloud_of({{0, 0, 0, 1}, {1, 0, 0, 2}, {0, 0, -0.0F, 3}})), 0U);
}

TEST_P(GeometryTest, HasNoNearOrFarPlane) {
  const TestView shot = head_on(kSize);
  EXPECT_EQ(check(shot, cloud_of({shot.point_at(3, 4, 1e-20, 1), shot.point_at(90, 30, 1e25, 2)})), 2U);
}

TEST_P(GeometryTest, KernelsSkipPointsThatAreNotFinite) {
  const TestView shot = head_on(kSize);
  const Point good = shot.point_at(5, 6, 3, 0xABCDEF);
  renderer().draw(shot.scene, model_of(cloud_of({good})), kSize);
  std::vector<Point> points{good};
  for (const float bad : {kNan, -kNan, kInfinity, -kInfinity}) {
    points.insert(points.end(), {{bad, 0, 1, 1}, {0, bad, 1, 2}, {0, 0, bad, 3}, {bad, bad, bad, 4}});
  }
  Backend& backend = renderer().backend();
  Buffer<Point> point_buffer(backend);
  Buffer<Cell> cells(backend);
  const View view = renderer().frame().request.view();
  backend.run(
      NearestPoints{point_buffer.mirror(points), points.size(), view, cells.filled(view.image.area(), 0xFF)});
  EXPECT_TRUE(same(renderer().download(cells.data()), renderer().cells()));
}

TEST(Preparation, RefusesPointsThatAreNotFinite) {
  for (const float bad : {kNan, kInfinity}) {
    PointCloud cloud = scatter(oblique(kSize), 3000, kDepths);
    cloud.points[1234].y = bad;
    EXPECT_THROW(model_of(cloud), Error);
  }
}

TEST_P(GeometryTest, AnEmptyCloudIsAllBackground) { EXPECT_EQ(check(head_on(kSize), cloud_of({})), 0U); }

TEST_P(GeometryTest, KeepsUtmCoordinatesSteady) {
  // A float of this size steps by half a metre; the pixels here are centimetres wide.
  const TestView shot = look_at(kUtm + glm::dvec3(-3, 1.5, 2), kUtm, {0, 0, 1}, 47, kSize);
  EXPECT_GT(check(shot, scatter(shot, 3000, kDepths, kUtm)), 1000U);
  EXPECT_GT(check(shot, scatter(shot, 3000, {3, 12}, kUtm, 0.001)), 1000U);
}

TEST_P(GeometryTest, TakesAnExactPinholeCameraAndItsExtrinsic) {
  TestView shot = oblique(kSize);
  shot.fx = 83.5;
  shot.fy = 61.25;
  shot.cx = 31.7;
  shot.cy = 25.2;
  const auto& [r, d, f, eye] = std::tie(shot.right, shot.down, shot.forward, shot.eye);
  shot.scene.camera = {
      .intrinsics = Auto<4>::of({shot.fx, shot.fy, shot.cx, shot.cy}),
      .extrinsic = Auto<16>::of({r.x, r.y, r.z, -glm::dot(r, eye), d.x, d.y, d.z, -glm::dot(d, eye), f.x, f.y,
                                 f.z, -glm::dot(f, eye), 0, 0, 0, 1})};
  EXPECT_GT(check(shot, scatter(shot, 4000, kDepths)), 1000U);

  // At twice the size, the edge of the image stays at -0.5.
  shot.scene.camera.intrinsics_size = Auto<2>::of({1.0 * kSize.width, 1.0 * kSize.height});
  shot.size = {2 * kSize.width, 2 * kSize.height};
  shot.fx *= 2;
  shot.fy *= 2;
  shot.cx = 2 * shot.cx + 0.5;
  shot.cy = 2 * shot.cy + 0.5;
  EXPECT_GT(check(shot, scatter(shot, 4000, kDepths)), 1000U);
}

TEST_P(GeometryTest, SeesAnRgbdFrameFromItsSensor) {
  TestView shot = head_on(kSize);
  shot.fx = 83.5;
  shot.fy = 61.25;
  shot.cx = 31.7;
  shot.cy = 25.2;
  shot.scene.camera = {};
  PointCloud cloud = scatter(shot, 4000, kDepths);
  cloud.sensor = {shot.fx, shot.fy, shot.cx, shot.cy, kSize.width, kSize.height};
  EXPECT_GT(check(shot, cloud), 1000U);
  cloud.sensor = {shot.fx, shot.fy, shot.cx, shot.cy};
  EXPECT_GT(check(shot, cloud), 1000U) << "a sensor of unknown size takes the image's";
}

TEST_P(GeometryTest, DrawsOrthographicViews) {
  for (const double zoom : {0.3, 1.0, 7.0}) {
    for (const TestView& shot : {orthographic(oblique(kSize), zoom), orthographic(head_on({3, 130}), zoom)}) {
      EXPECT_GT(check(shot, scatter(shot, 4000, {0.01, 20})), 300U);
    }
  }
}

TEST_P(GeometryTest, ClipsToTheBox) {
  for (TestView shot : {oblique(kSize), orthographic(oblique(kSize), 1)}) {
    const PointCloud cloud = scatter(shot, 6000, kDepths);
    const size_t unclipped = check(shot, cloud);
    shot.scene.clip.min = Auto<3>::of({-0.5, -3, -1.5});
    const size_t half_open = check(shot, cloud);
    shot.scene.clip.max = Auto<3>::of({2.5, 1, 1});
    const size_t closed = check(shot, cloud);
    EXPECT_GT(unclipped, half_open);
    EXPECT_GT(half_open, closed);
    EXPECT_GT(closed, 0U);
    std::swap(shot.scene.clip.min, shot.scene.clip.max);
    EXPECT_EQ(check(shot, cloud), 0U);
  }
}

TEST_P(GeometryTest, TheClipBoxKeepsPointsOnItsFaces) {
  TestView shot = look_at(kUtm + glm::dvec3(0, 0, 1), kUtm, {0, 1, 0}, 60, kSize);
  std::vector<Point> points;
  for (int step = -8; step <= 8; ++step) {
    const auto at = static_cast<float>(step);
    points.push_back({at, at, at, 0x808080});
  }
  PointCloud cloud = cloud_of(points);
  cloud.origin = kUtm;
  cloud.scale = glm::dvec3(0.001);
  for (size_t i = 0; i < cloud.size(); ++i) {
    shot.scene.clip.min = shot.scene.clip.max = to_setting(cloud.position(i));
    EXPECT_EQ(check(shot, cloud), 1U) << "point " << i;
  }
}

TEST_P(GeometryTest, DrawsPointsOfASizeInPixels) {
  for (TestView shot : {oblique(kSize), orthographic(oblique(kSize), 1)}) {
    const PointCloud cloud = scatter(shot, 300, kDepths);
    for (const PointShape shape : {PointShape::kSquare, PointShape::kRound}) {
      for (const double size : {2, 3, 4, 7, 12, 64}) {
        SCOPED_TRACE(testing::Message() << kPointShapeNames[static_cast<int>(shape)] << " " << size);
        shot.scene.look.shape = shape;
        shot.scene.look.point_size = Auto<1>::of({size});
        EXPECT_GT(check(shot, cloud), 300U);
        check_alone(shot, shot.point_at(-1, 20, 3, 0xABCDEF));
        check_alone(shot, shot.point_at(kSize.width - 1, kSize.height - 1, 3, 0xABCDEF));
      }
    }
  }
}

TEST_P(GeometryTest, DrawsPointsOfASizeInTheWorld) {
  for (TestView shot : {oblique(kSize), orthographic(oblique(kSize), 1.5)}) {
    const PointCloud cloud = scatter(shot, 900, kDepths);
    for (const PointShape shape : {PointShape::kSquare, PointShape::kRound}) {
      for (const double size : {0.001, 0.13, 0.55}) {
        SCOPED_TRACE(testing::Message() << kPointShapeNames[static_cast<int>(shape)] << " " << size);
        shot.scene.look.shape = shape;
        shot.scene.look.world_size = Auto<1>::of({size});
        EXPECT_GT(check(shot, cloud), 300U);
        check_alone(shot, shot.point_at(1, 20, 3, 0xABCDEF));
      }
    }
  }
}

TEST_P(GeometryTest, SupersamplingScalesThePointSize) {
  TestView shot = oblique(kSize);
  const PointCloud cloud = scatter(shot, 200, kDepths);
  shot.scene.look.point_size = Auto<1>::of({2});
  const Image found = renderer().render(shot.scene, model_of(cloud), kSize, {.supersample = 3});
  shot.scene.look.point_size = Auto<1>::of({6});
  EXPECT_TRUE(same(found, expected_image(shot, cloud)));
}

TEST_P(GeometryTest, LeavesTheBackgroundTransparent) {
  TestView shot = oblique(kSize);
  shot.scene.look.background = kTransparent;
  EXPECT_LT(check(shot, scatter(shot, 1000, kDepths)), 1000U);
}

TEST_P(GeometryTest, TheDepthImageHoldsZAndZeroWhereEmpty) {
  for (const TestView& shot : {oblique(kSize), orthographic(oblique(kSize), 1)}) {
    const PointCloud cloud = scatter(shot, 4000, kDepths);
    const Hits hits = expected_hits(shot, cloud);
    renderer().draw(shot.scene, model_of(cloud), kSize, {.count = true});
    const DepthImage depth = renderer().depth();
    uint32_t covered = 0;
    for (size_t i = 0; i < hits.pixels.size(); ++i) {
      const double z = hits.pixels[i].empty() ? 0 : hits.pixels[i][0].depth;
      ASSERT_NEAR(depth.pixels[i], z, z * 1e-6) << "pixel " << i;
      covered += z > 0 ? 1 : 0;
    }
    EXPECT_EQ(renderer().frame().tally.covered, covered);
  }
}

TEST_P(GeometryTest, DrawsTheSameAfterItsModelIsReleased) {
  TestView shot = oblique(kSize);
  const ModelPtr model = model_of(scatter(shot, 3000, kDepths));
  for (const DepthTest test : kExactTests) {
    shot.scene.depth_test = test;
    EXPECT_TRUE(
        same(renderer().render(shot.scene, model, kSize), expected_image(shot, unpacked(*model->cloud))));
    renderer().release_model();
    EXPECT_EQ(model.use_count(), 1);
  }
}

}  // namespace
}  // namespace pixelrace
