// What a cloud opens with, where its file makes that hard.
#include "render/camera/navigation.hpp"
#include "tests/render/oracle.hpp"

namespace pixelrace {
namespace {

constexpr Size kFirstView{320, 180};

/// A gently rolling site, 100 across.
std::vector<Point> site_about(const glm::vec3& centre, size_t count) {
  Random random(count);
  std::vector<Point> points(count);
  for (Point& point : points) {
    const glm::vec3 p =
        centre + glm::vec3(random.between(-50, 50), random.between(-50, 50), random.between(-3, 3));
    point = {p.x, p.y, p.z, 0xC0C0C0};
  }
  return points;
}

std::vector<Point> joined(std::vector<Point> points, const std::vector<Point>& more) {
  points.insert(points.end(), more.begin(), more.end());
  return points;
}

double size_framed(const std::vector<Point>& points) {
  const ModelPtr model = model_of(cloud_of(points));
  return glm::distance(model->framed.low, model->framed.high);
}

TEST(FirstView, PassesOverMissingReturnsAtZeroHoweverMany) {
  for (const size_t missing : {30, 900, 9000})
    EXPECT_LT(size_framed(joined(site_about({2000, 1000, 100}, 1000), std::vector<Point>(missing))), 150)
        << missing;
}

TEST(FirstView, PassesOverHeightsThatMeanNoData) {
  for (const float none : {-9999.0F, -999.0F, -32768.0F, 9999.0F, -3.4e38F}) {
    for (const size_t missing : {300, 3000}) {
      std::vector<Point> holes = site_about({0, 0, 0}, missing);
      for (Point& hole : holes) hole.z = none;
      const ModelPtr model =
          model_of(cloud_of(joined(site_about({0, 0, 210}, 1000), holes)), {.colouring = {"height"}});
      EXPECT_LT(model->framed.high.z - model->framed.low.z, 7) << none;
      EXPECT_LT(model->paint.high - model->paint.low, 7) << none;
    }
  }
}

TEST(FirstView, FramesTheSiteAndNotAFarOutpostButKeepsTwoSitesAndASweepsEdge) {
  const std::vector<Point> site = site_about({0, 0, 0}, 9000);
  EXPECT_LT(size_framed(joined(site, site_about({2000, 0, 0}, 900))), 150);
  EXPECT_GT(size_framed(joined(site, site_about({2000, 0, 0}, 4000))), 2000);
  std::vector<Point> edge = site_about({0, 0, 0}, 300);
  for (Point& point : edge) {
    point.x *= 4;
    point.y *= 4;
  }
  EXPECT_GT(size_framed(joined(site, edge)), 540);
}

TEST(FirstView, GivesSlidersTheSiteAndNotItsStrays) {
  const ModelPtr model = model_of(cloud_of(joined(site_about({0, 0, 0}, 5000), site_about({0, 0, 80}, 12))));
  EXPECT_LT(model->survey.reach[2].max, 6);
  EXPECT_EQ(model->survey.reach[0].max, model->cloud->max.x);
}

TEST(FirstView, StandsACameraFrameThatLooksDownMinusZOnY) {
  std::vector<Point> points = site_about({0, 0, 0}, 2000);
  for (Point& point : points) point = {point.x / 50, point.y / 70, point.z / 6 - 2, point.colour};
  const ModelPtr model = model_of(cloud_of(points));
  EXPECT_EQ(model->survey.up, glm::dvec3(0, 1, 0));
  EXPECT_LT(model->survey.forward.z, -0.9);
}

TEST(FirstView, PutsAFewDullPointsOnALightBackground) {
  std::vector<Point> points = site_about({0, 0, 0}, 40);
  EXPECT_FALSE(model_of(cloud_of(points))->survey.is_dark);
  for (size_t i = 0; i < points.size(); ++i) points[i].colour = i % 2 == 0 ? 0x4A3B38 : 0x8A3020;
  EXPECT_TRUE(model_of(cloud_of(points))->survey.is_dark);
}

TEST(FirstView, KeepsALongSiteInViewThroughAWholeTurn) {
  std::vector<Point> points = site_about({0, 0, 0}, 500);
  for (Point& point : points) point.y /= 10;
  const ModelPtr model = model_of(cloud_of(points));
  Camera camera = resolve_camera({}, *model, kFirstView);
  frame_turn(camera, *model, {}, kFirstView);
  for (int frame = 0; frame < 11; ++frame, orbit(camera, 360.0 / 11, 0)) {
    for (const Point& point : points) {
      const glm::dvec3 p = camera.project(widened(point));
      ASSERT_TRUE(p.z > 0 && p.x >= 0 && p.x < kFirstView.width && p.y >= 0 && p.y < kFirstView.height)
          << frame;
    }
  }
}

}  // namespace
}  // namespace pixelrace
