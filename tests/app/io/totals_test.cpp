#include "app/loading/totals.hpp"

#include <fmt/format.h>

#include "app/loading/covered_ground.hpp"
#include "cuda/base/random.hpp"
#include "tests/app/io/support.hpp"

namespace pixelrace {
namespace {

/// `place` turns two random numbers between 0 and 1 into x and y.
template <class Place>
CoveredGround ground_of(size_t count, Place place) {
  Random random(count);
  PointCloud cloud;
  cloud.origin = {500'000, 5'400'000, 0};
  cloud.points.resize(count);
  for (size_t i = 0; i < count; ++i) {
    const double u = random.unit(), v = random.unit();
    set_local(cloud, i, glm::dvec3(place(u, v), 0));
  }
  update_bounds(cloud);
  return CoveredGround(cloud);
}

CoveredGround square_at(double x, double y, size_t count) {
  return ground_of(count, [=](double u, double v) { return glm::dvec2(x + 100 * u, y + 100 * v); });
}

TEST(CoveredGround, CountsOnlyTheGroundThatIsCovered) {
  const auto diagonal = [](double u, double v) { return glm::dvec2(800 * u - 30 * v, 600 * u + 40 * v); };
  EXPECT_NEAR(ground_of(100'000, diagonal).area(), 50'000, 1500);
  EXPECT_NEAR(ground_of(5000, diagonal).area(), 50'000, 5000);
  const auto scan_lines = [](double u, double v) { return glm::dvec2(100 * u, std::floor(100 * v)); };
  EXPECT_NEAR(ground_of(100'000, scan_lines).area(), 10'000, 300);
  EXPECT_EQ(ground_of(100, [](double u, double /*v*/) { return glm::dvec2(u, 0); }).area(), 0);
  EXPECT_EQ(CoveredGround().area(), 0);
}

TEST(CoveredGround, JoinsPartsInAnyOrderAndIgnoresStrays) {
  // They make an L, whose corner is covered twice and one of whose arms is sparse.
  const std::array parts{square_at(0, 0, 70'000), square_at(0, 0, 20'000), square_at(100, 0, 30'000),
                         square_at(0, 100, 4000), square_at(1e9, 1e9, 1)};
  CoveredGround forward, backward;
  for (size_t i = 0; i < parts.size(); ++i) {
    forward.add(parts[i]);
    backward.add(parts[parts.size() - 1 - i]);
  }
  EXPECT_NEAR(forward.area(), 30'000, 1500);
  EXPECT_EQ(forward.area(), backward.area());
}

ScanTotals totals_of_files(const std::vector<fs::path>& files) {
  Progress progress;
  return total_up({files}, progress);
}

TEST(Totals, CountsTheClassesOfEachFileAndOfAll) {
  LasFile las;
  for (int i = 0; i < 3; ++i) las.add_point(i, i, 0);
  const ScanTotals totals =
      totals_of_files({save("a.las", las.bytes()), save("b.csv", "x,y,z,class\n1,2,3,2\n1,2,3,64\n1,2,3,\n"),
                       save("c.xyz", "1 2 3\n")});
  EXPECT_EQ(totals.classes, (CategoryCounts{{2, 4}, {64, 1}}));
  EXPECT_EQ(totals.layers[0].second.classes, (CategoryCounts{{2, 3}}));
  EXPECT_TRUE(totals.layers[2].second.classes.empty());
}

TEST(Totals, MeasuresDegreesInMetres) {
  // At 60 degrees north, a thousandth of a degree is 55.8 m along a parallel and 111.4 m along a meridian.
  const fs::path file = save("a.csv", "lon,lat,z\n10,60,0\n10.001,60,0\n10,60.001,0\n10.001,60.001,0\n");
  EXPECT_NEAR(totals_of_files({file}).area, 55.8 * 111.4, 5);
}

}  // namespace
}  // namespace pixelrace
