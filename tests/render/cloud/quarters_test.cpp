// A quarter's bounds hold every one of its points, from any camera, and are much tighter than its group's.
#include "cuda/kernels/clusters/quarters.hpp"

#include "cuda/device/gpu.hpp"
#include "render/cloud/spatial_order.hpp"
#include "tests/render/random_scenes.hpp"

namespace pixelrace {
namespace {

Tile packed_by(Packer& packer, const PointCloud& cloud) {
  Tile tile{.layout = {static_cast<uint32_t>(cloud.size()), true}};
  BigArray<uint8_t> block(tile.layout.most_bytes());
  tile.block = Store().keep({block.data(), packer.pack(cloud.points, {1, 1, 1}, tile.layout, block.data())});
  return tile;
}

/// The quarters that were checked, and the sums of their shares of their groups' pixels and depths.
struct Tightness {
  size_t quarters = 0;
  double pixels_kept = 0, depths_kept = 0;
};

void check_quarters(const ClusterArrays& packed, size_t index, const Projection& projection,
                    Tightness& tightness) {
  const Group& group = packed.groups[index];
  const Footprint whole = footprint(projection, group.box, Slack(projection, group));
  if (!QuarterBounds::suits(whole)) return;
  const QuarterBounds bounds(projection, group, whole.pixels);
  const auto& insets = packed.quarters[index].insets;
  for (uint32_t quarter = 0; quarter < kLeafQuarters; ++quarter) {
    for (uint32_t leaf = 0; leaf < kGroupLeaves; ++leaf) {
      const auto pair = [&](int axis) {
        return insets[axis][quarter][leaf & ~1U] | uint32_t{insets[axis][quarter][leaf | 1]} << 16;
      };
      const QuarterFootprint seen = bounds({pair(0), pair(1), pair(2)}, leaf % 2 == 1);
      const PixelRect pixels{whole.pixels.left + static_cast<int>(seen.left),
                             whole.pixels.top + static_cast<int>(seen.top),
                             whole.pixels.right - static_cast<int>(seen.right),
                             whole.pixels.bottom - static_cast<int>(seen.bottom)};
      std::array<Float3, kQuarterPoints> places{};
      packed.read_positions((index * kGroupLeaves + leaf) * kLeafPoints + size_t{quarter} * kQuarterPoints,
                            places.size(), places.data());
      for (const Float3 place : places) {
        const Projected q = projection(place);
        const int x = floor_to_int(q.u), y = floor_to_int(q.v);
        ASSERT_TRUE(x >= pixels.left && x < pixels.right && y >= pixels.top && y < pixels.bottom)
            << "leaf " << leaf;
        ASSERT_GE((int64_t{bits_of(q.depth)} - bits_of(whole.nearest)) << QuarterBounds::kDepthShift,
                  seen.behind);
      }
      const double range = bits_of(whole.farthest) - bits_of(whole.nearest) + 1;
      ++tightness.quarters;
      tightness.pixels_kept += static_cast<double>(pixels.area()) / static_cast<double>(whole.pixels.area());
      tightness.depths_kept += 1 - (seen.behind >> QuarterBounds::kDepthShift) / range;
    }
  }
}

class QuartersTest : public BackendTest {
 protected:
  static std::unique_ptr<Packer> new_packer() { return on_cpu() ? make_host_packer() : make_cuda_packer(); }

  Projection projection_of(const TestView& shot, const ModelPtr& model) {
    cpu_.draw(shot.scene, model, shot.size);
    return cpu_.frame().request.camera_view.view_of(model->cloud->sites[0]).projection;
  }

 private:
  Renderer cpu_{make_cpu_backend()};
};
ON_BOTH_BACKENDS(QuartersTest);

TEST_P(QuartersTest, HoldTheirPointsFromAnyCamera) {
  const std::unique_ptr<Packer> packer = new_packer();
  Tightness tightness;
  for (int seed = 0; seed < kClouds; ++seed) {
    const PointCloud cloud = random_cloud(seed);
    const ModelPtr model = model_of(cloud);
    const Tile tile = packed_by(*packer, cloud);
    const ClusterArrays packed = tile.unpainted().clusters;
    Random random(5000 + seed);
    for (int view = 0; view < 24; ++view) {
      SCOPED_TRACE(testing::Message() << "cloud " << seed << ", view " << view);
      // Only a group that is small beside its distance suits, so half of the cameras are far away.
      TestView shot =
          random_shot(view % 2 == 0 ? Stance::kFar : static_cast<Stance>(view / 2 % kStances), cloud, random);
      if (view % 3 == 0) shot.scene.camera.lens = Lens::kOrthographic;
      Projection projection = projection_of(shot, model);
      // Zooming in magnifies every rounding, and the wider rect keeps the groups in view.
      const auto zoom = static_cast<float>(1 << random.below(8));
      for (Row* row : {&projection.to_x, &projection.to_y})
        *row = {zoom * row->x, zoom * row->y, zoom * row->z, zoom * row->offset};
      projection.rect = projection.rect.grown(8000);
      for (int pick = 0; pick < 4; ++pick)
        check_quarters(packed, random.below(packed.group_count), projection, tightness);
      if (HasFailure()) return;
    }
  }
  ASSERT_GT(tightness.quarters, 100'000U);
  EXPECT_LT(tightness.pixels_kept / static_cast<double>(tightness.quarters), 0.6);
  EXPECT_LT(tightness.depths_kept / static_cast<double>(tightness.quarters), 0.75);
}

TEST_P(QuartersTest, HoldPointsOnTheBordersOfPixels) {
  // Each group spans 255 steps or a power of two, so that its insets and its pixels end exactly on points.
  const std::unique_ptr<Packer> packer = new_packer();
  Tightness tightness;
  Random random(1);
  for (const uint32_t side : {16, 17, 255, 256, 257, 511}) {
    std::vector<Point> points(kGroupPoints);
    const auto step = [&] { return static_cast<float>(random.below(side)); };
    for (Point& point : points) point = {step(), step(), 0x1p15F + step(), 0};
    const Tile tile = packed_by(*packer, cloud_of(points));
    for (const float scale : {-4.0F, -1.0F, -0.125F, 0.125F, 1.0F, 4.0F}) {
      const Projection projection{.to_x = {scale, 0, 0, 0},
                                  .to_y = {0, -scale, 0, 0},
                                  .to_depth = {0, 0, 1, 0},
                                  .orthographic = true,
                                  .rect = {-4096, -4096, 4096, 4096}};
      check_quarters(tile.unpainted().clusters, 0, projection, tightness);
    }
  }
  EXPECT_EQ(tightness.quarters, size_t{36} * kGroupLeaves * kLeafQuarters);
}

}  // namespace
}  // namespace pixelrace
