#include "render/cloud/spatial_order.hpp"

#include <set>

#include "cuda/device/gpu.hpp"
#include "tests/render/random_scenes.hpp"

namespace pixelrace {
namespace {

using PackingTest = BackendTest;
ON_BOTH_BACKENDS(PackingTest);

TEST_P(PackingTest, UsesEveryWidthAndLosesNothing) {
  const std::unique_ptr<Packer> packer = on_cpu() ? make_host_packer() : make_cuda_packer();
  std::set<uint32_t> widths;
  for (int seed = 0; seed < kClouds; ++seed) {
    const PointCloud cloud = random_cloud(seed);
    Tile tile{.layout = {static_cast<uint32_t>(cloud.size()), true}};
    BigArray<uint8_t> block(tile.layout.most_bytes());
    tile.block =
        Store().keep({block.data(), packer->pack(cloud.points, {1, 1, 1}, tile.layout, block.data())});
    const PaintedTile packed = tile.unpainted();
    std::vector<bool> seen(cloud.size());
    for (size_t i = 0; i < seen.size(); ++i) {
      widths.insert(packed.clusters.groups[i / kGroupPoints].bytes);
      const Point found = packed.point(i), expected = cloud.points[tile.row(i)];
      ASSERT_TRUE(widened(found) == widened(expected) && found.colour == expected.colour)
          << "cloud " << seed << ", place " << i;
      seen[tile.row(i)] = true;
    }
    EXPECT_EQ(seen, std::vector<bool>(seen.size(), true));
  }
  EXPECT_EQ(widths, (std::set<uint32_t>{4, 5, 6, 8, kRawBytes}));
}

}  // namespace
}  // namespace pixelrace
