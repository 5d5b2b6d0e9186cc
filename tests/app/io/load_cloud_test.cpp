#include "tests/app/io/support.hpp"

namespace pixelrace {
namespace {

TEST(Loading, NamesWhatIsNoCloud) {
  EXPECT_TRUE(refused("{0}.e57", "ASTM-E57", "expected PLY, PCD"));
  EXPECT_TRUE(refused("a.ply", "", "expected a point cloud, found an empty file"));
  EXPECT_TRUE(fails_with([] { open({{scratch("absent.ply")}}); }, "absent.ply: cannot open it"));
  EXPECT_TRUE(is_cloud_file("SCAN.LAZ"));
}

TEST(Loading, CanBeCancelled) {
  Progress progress;
  progress.cancel();
  EXPECT_THROW(load_cloud({{save("a.xyz", "1 2 3\n")}}, progress), Cancelled);
}

}  // namespace
}  // namespace pixelrace
