#include <random>

#include "app/io/records/scalar.hpp"
#include "tests/app/io/support.hpp"

namespace pixelrace {
namespace {

TEST(LidarSweep, HasFourOrFiveFloatsByItsName) {
  EXPECT_EQ(describe(open("a.bin", pack(1.F, 2.F, 3.F, .5F))), "1 2 3 intensity=0.5");
  const std::string five = pack(1.5F, 2.F, 3.F, 9.F, 31.F);
  EXPECT_EQ(describe(open("a.pcd.bin", five)), "1.5 2 3 intensity=9 ring=31");
  EXPECT_TRUE(fails_with([&] { open("a.bin", five); }, "Give --columns x,y,z,intensity,ring if"));
  EXPECT_EQ(describe(open("a.bin", five, "x,y,z,_,laser")), "1.5 2 3 laser=31");
}

/// A position, an intensity, and then a normal's part, a count and a time in turn.
std::string sweep_of(size_t floats, int points) {
  std::mt19937 random(1);
  const auto within = [&](float low, float high) {
    return std::uniform_real_distribution(low, high)(random);
  };
  std::string bytes;
  for (int point = 0; point < points; ++point) {
    const std::array first = {within(-40, 40), within(-40, 40), within(-2, 1), within(0, 1)};
    for (size_t i = 0; i < floats; ++i)
      bytes += pack(i < 4 ? first[i] : std::array{within(-1, 1), float(point % 32), within(100, 101)}[i % 3]);
  }
  return bytes;
}

TEST(LidarSweep, ShowsAnotherNumberOfFloatsByItsValues) {
  for (const int points : {120, 4800}) {
    for (const size_t floats : {3, 5, 6, 7, 9, 10, 11, 18}) {
      const PointCloud cloud = open("a.bin", sweep_of(floats, points));
      EXPECT_EQ(cloud.size(), points) << floats;
      EXPECT_TRUE(cloud.warnings.empty()) << floats;
    }
    EXPECT_TRUE(refused(
        "a.bin", sweep_of(8, points),
        "its values repeat every 8. Give --columns x,y,z,intensity,column_5,column_6,column_7,column_8 if"));
    EXPECT_EQ(open("a.pcd.bin", sweep_of(4, points)).size(), points);
    EXPECT_TRUE(open("a.bin", sweep_of(4, points)).warnings.empty());
    EXPECT_TRUE(open("a.pcd.bin", sweep_of(5, points)).warnings.empty());
  }
}

TEST(LidarSweep, IsNotMisledByLasersThatTakeTurns) {
  std::string four, six;
  for (int point = 0; point < 4800; ++point) {
    const float azimuth = float(point) / 760, range = 1.5F * float(1 + point % 8 * 3);
    const std::string floats =
        pack(range * std::cos(azimuth), range * std::sin(azimuth), float(point % 8) - 3.3F, 0.5F);
    four += floats;
    six += floats + pack(float(point % 8), azimuth / 60);
  }
  EXPECT_TRUE(open("a.bin", four).warnings.empty());
  EXPECT_EQ(open("a.bin", six).size(), 4800U);
}

TEST(LidarSweep, MayHoldDoubles) {
  for (const size_t values : {3, 4, 6}) {
    const std::string floats = sweep_of(values, 300);
    for (const double factor : {1.0, 1.1}) {  // the first leaves the low half of each nearly empty
      std::string doubles;
      for (size_t at = 0; at < floats.size(); at += 4) doubles += pack(factor * load<float>(&floats[at]));
      const PointCloud cloud = open("a.bin", doubles);
      EXPECT_EQ(cloud.size(), 300U) << values;
      EXPECT_EQ(cloud.max, factor * open("a.bin", floats).max) << values;
    }
  }
  EXPECT_EQ(describe(open("a.bin", pack(1.0, 2.0, 3.5), "x,y,z")), "1 2 3.5");
}

TEST(LidarSweep, IsRefusedWhereItsValuesDoNotShowItsLayout) {
  std::mt19937 random(1);
  std::string cube, mixed, shares;
  for (int point = 0; point < 400; ++point) {
    const auto any = [&] { return float(random() % 20000) / 999 - 10; };
    const std::array position = {any(), any(), any()};
    cube += pack(position);
    for (int i = 0; i < 12; ++i) shares += pack(std::abs(any()) / 11);
    mixed += pack(position, uint8_t(point), uint8_t(random()), uint8_t{9});
  }
  EXPECT_TRUE(refused("a.bin", cube, "its values do not show where one point ends. Give --columns x,y,z if"));
  EXPECT_TRUE(refused("a.bin", mixed, "expected floats or doubles"));
  EXPECT_EQ(open("a.bin", shares).size(), 1200U) << "every fourth value can be an intensity";
  const PointCloud typed = open("a.bin", mixed, "x,y,z,r:uint8,g:uint8,b:uint8");
  EXPECT_EQ(typed.max, open("a.bin", cube, "x,y,z").max);
  EXPECT_EQ(typed.points[5].colour & 0xFF00FF, 0x050009U);
}

TEST(LidarSweep, IsNotAPartOfAColmapModel) {
  const std::string camera = pack(uint64_t{1}, 1, 0, uint64_t{640}, uint64_t{480}, 500.0, 320.0, 240.0);
  for (const char* name : {"cameras.bin", "images.bin", "points3D.bin", "renamed.bin"})
    EXPECT_TRUE(fails_with([&] { open(name, camera); }, "COLMAP")) << name;
  EXPECT_EQ(open("images.bin", sweep_of(4, 120)).size(), 120U);
}

TEST(LidarSweep, IsRefusedWhereATimeMayComeFirst) {
  const std::string points = sweep_of(3, 120);
  std::string timed;
  for (size_t point = 0; point < 120; ++point)
    timed += pack(float(point) / 100) + points.substr(12 * point, 12);
  EXPECT_TRUE(fails_with([&] { open("a.bin", timed); }, "Give --columns time,x,y,z if so"));
  EXPECT_EQ(open("a.bin", timed, "time,x,y,z").max, open("a.bin", points).max);
}

}  // namespace
}  // namespace pixelrace
