// The same cloud and view give the same bytes: with every correct depth test, in any order, on either back
// end.
#include <set>

#include "cuda/base/random.hpp"
#include "cuda/base/vector_dispatch.hpp"
#include "cuda/device/gpu.hpp"
#include "tests/render/oracle.hpp"

namespace pixelrace {
namespace {

enum class Shape : uint8_t { kVolume, kGrid, kSheet, kDuplicates, kStrays, kEveryMagnitude, kLine, kCount };
enum class Stance : uint8_t {
  kOutside,
  kFar,
  kInside,
  kOnAPoint,
  kGrazing,
  kTinyField,
  kHugeField,
  kAlongAnAxis,
  kCount
};

constexpr int kShapes = static_cast<int>(Shape::kCount), kStances = static_cast<int>(Stance::kCount);
constexpr int kClouds = 6 * kShapes;

glm::dvec3 in_cube(Random& random) {
  return {random.between(-1, 1), random.between(-1, 1), random.between(-1, 1)};
}

/// The bulk of every shape lies within the unit cube about the cloud's origin.
glm::dvec3 random_place(Shape shape, Random& random) {
  const glm::dvec3 p = in_cube(random);
  switch (shape) {
    case Shape::kSheet:
      return {p.x, p.y, p.x > 0 ? 0 : 0.1 * std::sin(9 * p.x) * std::cos(7 * p.y)};
    case Shape::kDuplicates:
      return glm::round(p * 3.0) / 3.0;
    case Shape::kStrays:
      return random.below(300) == 0 ? p * std::pow(10.0, random.between(1, 30)) : p;
    case Shape::kEveryMagnitude:
      return p * std::pow(10.0, random.between(-42, 0));
    case Shape::kLine:
      return {p.x, 0.25, 0};
    default:
      return p;
  }
}

ModelPtr random_model(int seed) {
  constexpr std::array<size_t, 6> kCounts{40'000, 9000, 2049, 20'000, 65, 70'000};
  // Coarse to fine, to reach every width of packed point.
  constexpr std::array kSteps{0x1p-7, 1e-4, 0x1p-14, 0x1p-21, 1e-2, 1e-5};
  Random random(seed);
  const auto shape = static_cast<Shape>(seed % kShapes);
  const int variant = seed / kShapes;
  const bool gridded = shape == Shape::kGrid || (shape == Shape::kSheet && variant % 2 == 1);
  const uint32_t colours = variant % 3 == 0 ? 5 : 1 << 24;
  std::vector<Point> points(kCounts[variant]);
  for (Point& point : points) {
    const glm::dvec3 place = random_place(shape, random);
    const glm::vec3 p(gridded ? glm::round(place / kSteps[variant]) : place);
    point = {p.x, p.y, p.z, 0xFFFFFF - random.below(colours)};
  }
  PointCloud cloud = cloud_of(points);
  if (gridded) cloud.scale = glm::dvec3(kSteps[variant]), cloud.origin = {512'345.678, 5'412'345.678, 312.5};
  return model_of(cloud);
}

Shot random_shot(Stance stance, const PointCloud& cloud, Random& random) {
  constexpr std::array<Size, 6> kSizes{{{160, 90}, {101, 37}, {33, 129}, {257, 3}, {24, 16}, {1, 1}}};
  const Size size = kSizes[random.below(kSizes.size())];
  const glm::dvec3 away = glm::normalize(in_cube(random)), up = in_cube(random), middle = cloud.origin;
  const glm::dvec3 a_point =
      glm::clamp(cloud.position(random.below(cloud.size())), middle - 1.0, middle + 1.0);
  switch (stance) {
    case Stance::kFar:
      return look_at(middle + random.between(8, 40) * away, middle, up, 50, size);
    case Stance::kInside:
      return look_at(middle + 0.5 * in_cube(random), middle, up, 90, size);
    case Stance::kOnAPoint:
      return look_at(a_point, a_point + away, up, 90, size);
    case Stance::kGrazing:
      return look_at(middle + glm::dvec3(1.5, away.y, 1e-4 * away.z), middle, {0, 0, 1}, 40, size);
    case Stance::kTinyField:
      return look_at(a_point + 300.0 * away, a_point, up, std::pow(10.0, random.between(-3, -0.5)), size);
    case Stance::kHugeField:
      return look_at(middle + in_cube(random), middle, up, random.between(170, 179.9), size);
    case Stance::kAlongAnAxis:
      return look_at(middle + glm::dvec3(0, 0, 2), middle, {0, 1, 0}, 90, size);  // equal depths abound
    default:
      return look_at(middle + 3.0 * away, a_point, up, 50, size);
  }
}

void vary_look(Scene& scene, const PointCloud& cloud, Random& random) {
  Look& look = scene.look;
  if (random.below(3) == 0) scene.camera.lens = Lens::kOrthographic;
  if (random.below(2) == 0) look.shape = PointShape::kRound;
  const uint32_t sizing = random.below(8);
  if (sizing == 0) look.point_size = Auto<1>::of({2.0 + random.below(5)});
  if (sizing == 1) look.point_size = {};
  if (sizing == 2 && cloud.size() < 10'000) look.world_size = Auto<1>::of({random.between(0.001, 0.05)});
  if (random.below(5) == 0) look.clip_min = to_setting(cloud.origin - 0.6 + 0.5 * in_cube(random));
  if (random.below(5) == 0) look.clip_max = to_setting(cloud.position(random.below(cloud.size())));
}

/// Calls `check(scene, model, size)`, which returns the pixels covered. The camera jumps at every call.
template <class Check>
void for_random_frames(int rounds, const Check& check) {
  int frames = 0, frames_with_points = 0;
  for (int seed = 0; seed < kClouds; ++seed) {
    const ModelPtr model = random_model(seed);
    Random random(1000 + seed);
    for (int view = 0; view < rounds * kStances; ++view) {
      SCOPED_TRACE(testing::Message() << "cloud " << seed << ", view " << view);
      Shot shot = random_shot(static_cast<Stance>(view % kStances), *model->cloud, random);
      vary_look(shot.scene, *model->cloud, random);
      ++frames;
      frames_with_points += check(shot.scene, model, shot.size) > 0 ? 1 : 0;
      if (testing::Test::HasFailure()) return;
    }
  }
  EXPECT_GT(frames_with_points, frames * 3 / 4) << "empty frames prove little";
}

/// Turns lighting, averaging and colour by depth on in every combination, as `count` rises.
void vary_shading(Scene& scene, int count) {
  if (count % 2 == 1) scene.look.shading = Shading::kEyeDome;
  if (count % 3 == 1) scene.look.quality = Quality::kHigh;
  if (count % 5 == 1) scene.colouring.by = "depth";
}

class ExactnessTest : public BackendTest {
 protected:
  Raster<Cell> cells_with(DepthTest test, Scene scene, const ModelPtr& model, Size size) {
    scene.depth_test = test;
    renderer().draw(scene, model, size);
    return renderer().cells();
  }

  size_t check_clusters(const Scene& scene, const ModelPtr& model, Size size) {
    const Raster<Cell> plain = cells_with(test_named("atomic-plain"), scene, model, size);
    EXPECT_TRUE(same(cells_with(kAtomicTest, scene, model, size), plain));
    return count_covered(plain);
  }
};
ON_BOTH_BACKENDS(ExactnessTest);

TEST(RandomClouds, UseEveryPackedWidthAndLoseNothing) {
  std::set<uint32_t> widths;
  for (int seed = 0; seed < kClouds; ++seed) {
    const ModelPtr model = random_model(seed);
    const ClusterArrays packed = model->packed.arrays();
    std::vector<bool> seen(model->cloud->size());
    for (size_t i = 0; i < seen.size(); ++i) {
      const Group& group = packed.groups[i / kGroupPoints];
      widths.insert(group.bytes);
      Float3 unpacked{};
      with_point_bytes(group.bytes, [&](auto bytes) {
        unpacked = read_position<decltype(bytes)::kValue>(
            packed.planes(group), LeafDecoder(packed.leaves[i / kLeafPoints], group.step), i % kGroupPoints);
      });
      const Point& point = model->cloud->points[model->order[i]];
      ASSERT_TRUE(unpacked == (Float3{point.x, point.y, point.z}) && packed.colour(i) == point.colour)
          << "cloud " << seed << ", place " << i;
      seen[model->order[i]] = true;
    }
    EXPECT_EQ(seen, std::vector<bool>(seen.size(), true));
  }
  EXPECT_EQ(widths, (std::set<uint32_t>{4, 5, 6, 8, kRawBytes}));
}

TEST_P(ExactnessTest, ClustersEqualThePlainKernelOnRandomCloudsAndCameras) {
  for_random_frames(6, [&](const Scene& scene, const ModelPtr& model, Size size) {
    return check_clusters(scene, model, size);
  });
}

TEST_P(ExactnessTest, ClustersEqualThePlainKernelOnTheDemos) {
  // Many points to a pixel bring in occlusion; on a GPU, enough groups that a warp takes several.
  const size_t count = on_cpu() ? 400'000 : 16'000'000;
  for (const Demo demo : {Demo::kKnot, Demo::kTerrain, Demo::kForest}) {
    const ModelPtr model = demo_model(demo, count);
    const glm::dvec3 centre = model->survey.centre();
    const double side = model->survey.high.x - model->survey.low.x;
    for (int view = 0; view < 12; ++view) {
      SCOPED_TRACE(testing::Message() << kDemoNames[static_cast<int>(demo)] << ", view " << view);
      const glm::dvec3 away(std::cos(view), std::sin(view), view % 2 == 0 ? 0.6 : 0.12);
      Shot shot = look_at(centre + side * (0.2 + 0.4 * (view % 3)) * away, centre, {0, 0, 1}, 60,
                          view < 6 ? Size{96, 54} : Size{640, 360});
      if (view % 5 == 4) shot = orthographic(shot, 1);
      EXPECT_GT(check_clusters(shot.scene, model, shot.size), 100U);
    }
  }
}

TEST_P(ExactnessTest, ClustersEqualThePlainKernelAtTheLongestSide) {
  for (const Size size : {Size{kMaxImageSide, 3}, Size{3, kMaxImageSide}}) {
    Shot shot = orthographic(head_on(size), 1);
    Random random(1);
    std::vector<Point> points(20'000);
    for (Point& point : points) {
      const double u = size.width - random.between(-4, 12), v = size.height - random.between(-4, 12);
      point = shot.point_at(u, v, 4 + 1e-4 * random.unit(), random.below(1 << 24));
    }
    const ModelPtr model = model_of(cloud_of(points));
    for (const double point_size : {1, 5}) {
      shot.scene.look.point_size = Auto<1>::of({point_size});
      EXPECT_GT(check_clusters(shot.scene, model, size), 30U);
    }
  }
}

TEST_P(ExactnessTest, CorrectMethodsMatchTheCpuAtAnyBlockSizeAndOrder) {
  const Size size{64, 48};
  const ModelPtr model = demo_model(Demo::kKnot, 12'000);
  // The camera slides, so that no frame can pass by leaving the last one's cells in place.
  std::vector<Scene> scenes;
  std::vector<Raster<Cell>> exact;
  Renderer cpu(make_cpu_backend());
  for (const double x : {-1.0, 0.0, 0.5, 2.0}) {
    scenes.push_back(look_at({x, -8, 1}, {x, 0, 0}, {0, 0, 1}, 60, size).scene);
    if (x > 1) scenes.back().look.point_size = Auto<1>::of({2});
    cpu.draw(scenes.back(), model, size);
    exact.push_back(cpu.cells());
    ASSERT_GT(count_covered(exact.back()), 300U);
  }
  // The CPU's exact tests have no blocks, so there the five sizes share the hundred frames.
  const size_t frames = on_cpu() ? 20 : 100;
  for (size_t order = 0; order < kPointOrderNames.size(); ++order) {
    for (const int block_size : {1, 32, 77, 256, 1024}) {
      for (const DepthTest test : kExactTests) {
        for (size_t frame = 0; frame < frames; ++frame) {
          Scene& scene = scenes[frame % scenes.size()];
          scene.lab = {.block_size = block_size, .order = static_cast<PointOrder>(order), .seed = block_size};
          ASSERT_TRUE(same(cells_with(test, scene, model, size), exact[frame % scenes.size()]))
              << name_of(test) << ", " << kPointOrderNames[order] << ", blocks of " << block_size
              << ", frame " << frame;
        }
      }
    }
  }
}

TEST_P(ExactnessTest, NoMethodHangsWithEveryPointOnOnePixel) {
  Shot shot = head_on({9, 9});
  std::vector<Point> points(20'000);
  // Far first, so that every point has a claim on the pixel when its turn comes.
  for (size_t i = 0; i < points.size(); ++i)
    points[i] = {0, 0, static_cast<float>(points.size() - i), static_cast<Rgb>(i)};
  const ModelPtr model = model_of(cloud_of(points));
  for (const int block_size : {1, 32, 1024}) {
    for (size_t index = 0; index < kBuiltInTests; ++index) {
      const auto test = static_cast<DepthTest>(index);
      shot.scene.lab.block_size = block_size;
      const Raster<Cell> cells = cells_with(test, shot.scene, model, shot.size);
      EXPECT_EQ(count_covered(cells), 1U) << name_of(test);
      EXPECT_TRUE(is_racy(test) || cells.at(4, 4) == make_cell(bits_of(1), points.back().colour))
          << name_of(test);
    }
  }
}

TEST(Exactness, cpu_is_the_same_without_vector_instructions) {
  Renderer renderer(make_cpu_backend());
  int count = 0;
  for_random_frames(1, [&](Scene scene, const ModelPtr& model, Size size) {
    vary_shading(scene, count++);
    allow_vector_instructions = false;
    const Image portable = renderer.render(scene, model, size);
    allow_vector_instructions = true;
    EXPECT_TRUE(same(portable, renderer.render(scene, model, size)));
    return count_covered(renderer.cells());
  });
}

TEST(Exactness, cuda_equals_cpu_shading_and_high_quality_included) {
  if (!gpu_problem().empty()) GTEST_SKIP() << gpu_problem();
  Renderer cpu(make_cpu_backend()), cuda(make_cuda_backend());
  int count = 0;
  for_random_frames(4, [&](Scene scene, const ModelPtr& model, Size size) {
    if (count % 7 == 1) scene.lab.view = LabView::kHeat;
    vary_shading(scene, count++);
    EXPECT_TRUE(same(cuda.render(scene, model, size), cpu.render(scene, model, size)));
    EXPECT_TRUE(same(cuda.cells(), cpu.cells()));
    return count_covered(cpu.cells());
  });
}

}  // namespace
}  // namespace pixelrace
