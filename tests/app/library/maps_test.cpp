// The public interface, as a C++ caller has it. tests/app/python holds its oracles.
#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "cuda/base/vector_dispatch.hpp"
#include "cuda/device/gpu.hpp"
#include "pixelrace/pixelrace.hpp"

namespace pixelrace {
namespace {

constexpr int kMapWidth = 40, kMapHeight = 30;
constexpr std::array<double, 9> kMapLens{35, 0, 19.5, 0, 35, 14.5, 0, 0, 1};
constexpr std::array<float, 5> kBarrel{-0.2F, 0.03F, 0.001F, -0.002F, 0};

Cameras small_camera() { return {kMapWidth, kMapHeight, ArrayView::of(kMapLens.data(), {3, 3})}; }

struct OwnMaps {
  std::vector<float> depth = std::vector<float>(kMapWidth * kMapHeight);
  std::vector<int64_t> index = std::vector<int64_t>(kMapWidth * kMapHeight);

  Maps views() const {
    return {ArrayView::of(depth.data(), {kMapHeight, kMapWidth}),
            ArrayView::of(index.data(), {kMapHeight, kMapWidth})};
  }
  bool operator==(const OwnMaps&) const = default;
};

OwnMaps maps_of(const Points& points, const Cameras& cameras, int point_size = 1) {
  OwnMaps maps;
  project(points, cameras, maps.views(), point_size);
  return maps;
}

template <class T>
ArrayView rows_of_three(const std::vector<T>& numbers) {
  return ArrayView::of(numbers.data(), {std::ssize(numbers) / 3, 3});
}

/// With every kind of number that a float can be.
std::vector<float> wild_points(size_t count) {
  std::mt19937 random(5);
  std::vector<float> numbers(3 * count);
  for (size_t i = 0; i < numbers.size(); ++i) {
    const float tame = std::normal_distribution<float>(i % 3 == 2 ? 3 : 0, 1.5F)(random);
    numbers[i] = random() % 50 == 0 ? float_of(random()) : tame;
  }
  return numbers;
}

TEST(LibraryMaps, NameTheNearestRowAndGatherThroughIt) {
  const std::vector<double> numbers{0, 0, 4, NAN, 0, 1, 0, 0, 2, 0, 0, 2, 0, 0, -1};
  const OwnMaps maps = maps_of(rows_of_three(numbers), small_camera());
  constexpr int kPixel = 15 * kMapWidth + 20;
  EXPECT_EQ(maps.index[kPixel], 2);
  EXPECT_EQ(maps.depth[kPixel], 2);
  EXPECT_EQ(std::ranges::count(maps.index, -1), kMapWidth * kMapHeight - 1);

  const std::array<uint16_t, 5> labels{10, 11, 12, 13, 14};
  std::vector<uint16_t> image(maps.index.size(), 99);
  gather(maps.views().index, ArrayView::of(labels.data(), {5, 1}),
         ArrayView::of(image.data(), {kMapHeight, kMapWidth, 1}));
  EXPECT_EQ(image[kPixel], 12);
  EXPECT_EQ(image[0], 99);

  std::array<bool, 5> visible{};
  find_visible(rows_of_three(numbers), small_camera(), maps.views().depth, 1,
               ArrayView::of(visible.data(), {5}));
  EXPECT_THAT(visible, testing::ElementsAre(false, false, true, true, false));

  std::vector<double> places(3 * maps.depth.size());
  unproject(maps.views().depth, small_camera(), ArrayView::of(places.data(), {kMapHeight, kMapWidth, 3}));
  EXPECT_DOUBLE_EQ(places[3 * kPixel], 2 * 0.5 / 35);
  EXPECT_TRUE(std::isnan(places[0]));
}

TEST(LibraryMaps, SayWhatIsWrong) {
  const std::vector<float> behind{0, 0, -1};
  EXPECT_THAT(why_empty(rows_of_three(behind), small_camera()),
              testing::ElementsAre(testing::StartsWith("all points are behind the camera")));
  const OwnMaps own;
  Maps too_small = own.views();
  too_small.index.shape[0] = 2;
  EXPECT_THAT([&] { project(rows_of_three(behind), small_camera(), too_small); },
              testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr("index: expected (30, 40)")));
}

TEST(LibraryMaps, AreTheSameWithoutVectorInstructions) {
  const std::vector<float> numbers = wild_points(50'000);
  Cameras bent = small_camera();
  bent.distortion = ArrayView::of(kBarrel.data(), {5});
  for (const Cameras& cameras : {small_camera(), bent}) {
    const OwnMaps expected = maps_of(rows_of_three(numbers), cameras);
    allow_vector_instructions = false;
    const OwnMaps found = maps_of(rows_of_three(numbers), cameras);
    allow_vector_instructions = true;
    EXPECT_TRUE(found == expected);
  }
}

class LibraryCloud : public testing::TestWithParam<std::string> {};

TEST_P(LibraryCloud, GivesTheBytesOfItsPoints) {
  const bool on_gpu = GetParam() == "cuda";
  if (on_gpu && !query_gpu().problem.empty()) GTEST_SKIP() << query_gpu().problem;
  const std::vector<float> numbers = wild_points(on_gpu ? 1'300'000 : 50'000);
  const PreparedCloud cloud(rows_of_three(numbers), GetParam());
  EXPECT_EQ(cloud.backend(), GetParam());
  Cameras fisheye = small_camera();
  fisheye.distortion = ArrayView::of(kBarrel.data(), {4});
  fisheye.fisheye = true;
  for (const Cameras& cameras : {small_camera(), fisheye}) {
    for (const int size : {1, 2, 64})
      EXPECT_TRUE(maps_of(cloud, cameras, size) == maps_of(rows_of_three(numbers), cameras, size)) << size;
  }
  std::vector<float> copy(numbers.size());
  cloud.copy_points(rows_of_three(copy));
  for (size_t i = 0; i < copy.size(); i += 3) {
    const bool is_finite = std::isfinite(0.0 + numbers[i] + numbers[i + 1] + numbers[i + 2]);
    ASSERT_TRUE(is_finite ? copy[i] == numbers[i] : std::isnan(copy[i])) << i;
  }
}

INSTANTIATE_TEST_SUITE_P(Backends, LibraryCloud, testing::Values("cpu", "cuda"),
                         [](const auto& instance) { return instance.param; });

}  // namespace
}  // namespace pixelrace
