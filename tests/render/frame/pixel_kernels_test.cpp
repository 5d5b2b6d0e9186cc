// The line and the ripple against their definitions.
#include <algorithm>
#include <numbers>

#include "cuda/base/error.hpp"
#include "cuda/base/random.hpp"
#include "cuda/device/gpu.hpp"
#include "tests/render/support.hpp"

namespace pixelrace {
namespace {

constexpr Rgba kBlack = 0xFF000000, kWhite = 0xFFFFFFFF;
/// A width that divides by four takes another path on the GPU.
constexpr std::array<Size, 5> kSizes{{{1, 1}, {101, 37}, {257, 3}, {2, 67}, {516, 9}}};

struct Ends {
  int x0, y0, x1, y1;
  Ends reversed() const { return {x1, y1, x0, y0}; }
};

std::string name_of(const Ends& e, Size size) {
  return (testing::Message() << e.x0 << "," << e.y0 << " to " << e.x1 << "," << e.y1 << " on " << size.width
                             << "x" << size.height)
      .GetString();
}

std::vector<Ends> awkward_lines(Size size) {
  const int right = size.width - 1, bottom = size.height - 1;
  std::vector<Ends> lines{{0, 0, right, bottom},
                          {right, 0, 0, bottom},
                          {right / 2, -4, right / 2, bottom + 4},  // vertical
                          {0, bottom, right, bottom},              // horizontal
                          {right, bottom, right, bottom},          // of no length
                          {-5, -5, 40, 40},
                          {0, 0, 64, 32},  // a tie at every other step
                          {0, 32, 16, 0},
                          {-30, -9, -2, -20},  // wholly off the canvas
                          {-1'000'000, -333'333, 1'000'000, 333'334}};
  Random random(size.width);
  const auto around = [&](int side) { return static_cast<int>(random.below(side + 20)) - 10; };
  for (int i = 0; i < 20; ++i) {
    lines.push_back({around(size.width), around(size.height), around(size.width), around(size.height)});
  }
  return lines;
}

Scene line_scene(const Ends& ends, Line::Method method, double width = 1) {
  Scene scene{.kind = SceneKind::kLine};
  scene.settings<Line>() = {Auto<2>::of({1.0 * ends.x0, 1.0 * ends.y0}),
                            Auto<2>::of({1.0 * ends.x1, 1.0 * ends.y1}), method, width};
  return scene;
}

void light(Image& image, int x, int y) {
  if (x >= 0 && x < image.width && y >= 0 && y < image.height) image.at(x, y) = kWhite;
}

/// Walks the line, where the kernel asks each pixel.
Image walked_line(const Ends& e, Size size) {
  Image image(size.width, size.height, kBlack);
  const int steps = std::max(std::abs(e.x1 - e.x0), std::abs(e.y1 - e.y0));
  for (int step = 0; step <= steps; ++step) {
    const auto nearest = [&](int from, int to) {
      return from + static_cast<int>(std::floor(1.0 * (to - from) * step / std::max(steps, 1) + 0.5));
    };
    light(image, nearest(e.x0, e.x1), nearest(e.y0, e.y1));
  }
  return image;
}

Image slope_line(const Ends& e, Size size) {
  Image image(size.width, size.height, kBlack);
  if (e.x0 == e.x1) return image;
  const double a = 1.0 * (e.y1 - e.y0) / (e.x1 - e.x0), b = e.y0 - a * e.x0;
  for (int x = std::min(e.x0, e.x1); x <= std::max(e.x0, e.x1); ++x) {
    const auto y = static_cast<int>(a * x + b);
    if (y >= std::min(e.y0, e.y1) && y <= std::max(e.y0, e.y1)) light(image, x, y);
  }
  return image;
}

/// How much of a pixel's width the stroke covers, across the line.
Rgba smooth_pixel(const Ends& e, double width, int x, int y) {
  const glm::dvec2 along(e.x1 - e.x0, e.y1 - e.y0), pixel(x - e.x0, y - e.y0);
  const double share = std::clamp(glm::dot(pixel, along) / std::max(glm::dot(along, along), 1.0), 0.0, 1.0);
  const double distance = glm::distance(pixel, share * along);
  return grey(std::lround(255 * std::clamp(width / 2 + 0.5 - distance, 0.0, std::min(width, 1.0))));
}

template <class Oracle>
int worst_error(const Image& image, const Oracle& expected) {
  int worst = 0;
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x)
      worst = std::max(worst, levels_apart(image.at(x, y), expected(x, y)));
  }
  return worst;
}

auto count_lit(const Image& image) { return std::count(image.pixels.begin(), image.pixels.end(), kWhite); }

using LineTest = BackendTest;
ON_BOTH_BACKENDS(LineTest);

TEST_P(LineTest, ExactLightsTheNearestPixelsInEitherDirection) {
  for (const Size size : kSizes) {
    for (const Ends& ends : awkward_lines(size)) {
      const Image expected = walked_line(ends, size);
      for (const Ends& drawn : {ends, ends.reversed()}) {
        EXPECT_TRUE(same(renderer().render(line_scene(drawn, Line::Method::kExact), nullptr, size), expected))
            << name_of(drawn, size);
      }
    }
  }
}

TEST_P(LineTest, SmoothFollowsTheDistanceToTheSegment) {
  for (const Size size : kSizes) {
    for (const Ends& ends : awkward_lines(size)) {
      for (const double width : {0.4, 1.0, 3.0, 12.5}) {
        const Image image = renderer().render(line_scene(ends, Line::Method::kSmooth, width), nullptr, size);
        EXPECT_LE(worst_error(image, [&](int x, int y) { return smooth_pixel(ends, width, x, y); }), 1)
            << name_of(ends, size) << ", width " << width;
        EXPECT_TRUE(
            same(renderer().render(line_scene(ends.reversed(), Line::Method::kSmooth, width), nullptr, size),
                 image));
      }
    }
  }
}

TEST_P(LineTest, SlopeFollowsItsFormula) {
  for (const Size size : kSizes) {
    for (const Ends& ends : awkward_lines(size)) {
      for (const Ends& drawn : {ends, ends.reversed()}) {
        EXPECT_TRUE(same(renderer().render(line_scene(drawn, Line::Method::kSlope), nullptr, size),
                         slope_line(drawn, size)))
            << name_of(drawn, size);
      }
    }
  }
}

TEST_P(LineTest, SlopeDrawsAShallowLineButBreaksSteepOnes) {
  const Size size{100, 50};
  const Ends shallow{98, 48, 1, 3}, steep{10, 2, 14, 45}, vertical{10, 2, 10, 45};
  const auto draw = [&](const Ends& ends, Line::Method method) {
    return renderer().render(line_scene(ends, method), nullptr, size);
  };
  EXPECT_TRUE(same(draw(shallow, Line::Method::kSlope), slope_line(shallow, size)));
  EXPECT_GE(count_lit(draw(shallow, Line::Method::kSlope)), 96) << "rounding may cost the two ends";
  EXPECT_EQ(count_lit(draw(steep, Line::Method::kSlope)), steep.x1 - steep.x0 + 1);
  EXPECT_EQ(count_lit(draw(steep, Line::Method::kExact)), steep.y1 - steep.y0 + 1);
  EXPECT_EQ(count_lit(draw(vertical, Line::Method::kSlope)), 0);
}

TEST_P(LineTest, RefusesASizePastTheLimits) {
  for (const Size size : {Size{0, 5}, Size{5, -1}, Size{32769, 1}, Size{32768, 8193}}) {
    EXPECT_THROW(renderer().render({.kind = SceneKind::kLine}, nullptr, size), UsageError);
  }
}

class RippleTest : public BackendTest {
 protected:
  int error_of(const Ripple::Settings& ripple, double time, Size size) {
    Scene scene{.kind = SceneKind::kRipple, .time = time};
    scene.settings<Ripple>() = ripple;
    return worst_error(renderer().render(scene, nullptr, size), [&](int x, int y) {
      const double d = std::hypot(x - ripple.centre.value_or(0, size.width / 2.0),
                                  y - ripple.centre.value_or(1, size.height / 2.0));
      return grey(static_cast<int>(
          (std::cos(2 * std::numbers::pi * (d / ripple.wavelength - ripple.speed * time)) + 1) * 127));
    });
  }
};
ON_BOTH_BACKENDS(RippleTest);

TEST_P(RippleTest, IsWithinOneLevelEvenAfterADay) {
  for (const Size size : kSizes) {
    for (const double time : {0.0, 0.37, -12.5, 86'400.123}) {
      for (const double wavelength : {50.0, 2.0, 0.27, 0.01, 1e6}) {
        for (const double speed : {1.0, -997.3}) {
          EXPECT_LE(error_of({wavelength, speed}, time, size), 1)
              << size.width << "x" << size.height << ", time " << time << ", wavelength " << wavelength;
        }
      }
    }
  }
}

TEST_P(RippleTest, IsWithinOneLevelFarFromItsCentre) {
  for (const double x : {0.0, 17.25, -49'000.3, 999'999.7}) {
    for (const double wavelength : {50.0, 1100.0}) {
      EXPECT_LE(error_of({wavelength, 1, Auto<2>::of({x, 3})}, 0.2, {257, 5}), 1) << x << ", " << wavelength;
    }
  }
  EXPECT_LE(error_of({16.5}, 0.2, {32768, 2}), 1);
}

TEST_P(RippleTest, LooksItsLevelUpInTheColourMap) {
  Scene scene{.kind = SceneKind::kRipple};
  Image expected = renderer().render(scene, nullptr, {300, 200});
  for (Rgba& pixel : expected.pixels) pixel = opaque(colour_map(ColourMap::kIce)[pixel & 255]);
  scene.settings<Ripple>().map = ColourMap::kIce;
  EXPECT_TRUE(same(renderer().render(scene, nullptr, {300, 200}), expected));
}

TEST(PixelKernels, cuda_equals_cpu) {
  if (!gpu_problem().empty()) GTEST_SKIP() << gpu_problem();
  Renderer cpu(make_cpu_backend()), cuda(make_cuda_backend());
  std::vector<Scene> scenes{line_scene({-9, 3, 700, 311}, Line::Method::kSmooth, 7.3)};
  for (const double wavelength : {50.0, 0.1}) {
    scenes.push_back({.kind = SceneKind::kRipple, .time = 86'400.123});
    scenes.back().settings<Ripple>().wavelength = wavelength;
  }
  for (const Scene& scene : scenes) {
    for (const Size size : {Size{640, 360}, Size{641, 359}}) {
      EXPECT_TRUE(same(cuda.render(scene, nullptr, size), cpu.render(scene, nullptr, size))) << scene.name();
    }
  }
}

}  // namespace
}  // namespace pixelrace
