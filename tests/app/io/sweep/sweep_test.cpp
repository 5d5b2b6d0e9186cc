#include "tests/app/io/support.hpp"

namespace pixelrace {
namespace {

TEST(LidarSweep, HasFourOrFiveFloatsByItsName) {
  EXPECT_EQ(describe(open("a.bin", pack(1.F, 2.F, 3.F, .5F))), "1 2 3 intensity=0.5");
  const std::string five = pack(1.5F, 2.F, 3.F, 9.F, 31.F);
  EXPECT_EQ(describe(open("a.pcd.bin", five)), "1.5 2 3 intensity=9 ring=31");
  EXPECT_TRUE(warns(open("a.bin", five), "looks like five"));
  EXPECT_EQ(describe(open("a.bin", five, "x,y,z,_,laser")), "1.5 2 3 laser=31");
}

}  // namespace
}  // namespace pixelrace
