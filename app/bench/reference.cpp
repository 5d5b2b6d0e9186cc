#include "app/bench/frames.hpp"

#include <algorithm>
#include <atomic>
#include <numbers>

#include "cuda/base/parallel.hpp"

namespace pixelrace {
namespace {

bool is_the_line(const Line::Settings& line, const Image& image) {
  const auto [x0, y0, x1, y1] = line.ends(image.width, image.height);
  const int steps = std::max(std::abs(x1 - x0), std::abs(y1 - y0));
  for (int step = 0; step <= steps; ++step) {
    const auto nearest = [step, steps](int from, int to) {
      return static_cast<int>(
          std::floor(from + static_cast<double>(to - from) * step / std::max(steps, 1) + 0.5));
    };
    if (image.at(nearest(x0, x1), nearest(y0, y1)) != grey(255)) return false;
  }
  return std::ssize(image.pixels) - std::ranges::count(image.pixels, grey(0)) == steps + 1;
}

bool is_the_ripple(const Ripple::Settings& ripple, double time, const Image& image) {
  const std::array<double, 2> middle = ripple.middle(image.width, image.height);
  std::atomic<bool> holds = true;
  parallel_each(image.height, 8, [&](size_t row) {
    const int y = static_cast<int>(row);
    for (int x = 0; x < image.width; ++x) {
      const double turns = std::hypot(x - middle[0], y - middle[1]) / ripple.wavelength - ripple.speed * time;
      const int level = static_cast<int>((std::cos(2 * std::numbers::pi * turns) + 1) * 127);
      const int found = static_cast<int>(image.at(x, y) & 255);
      if (image.at(x, y) != grey(found) || std::abs(found - level) > 1) holds = false;
    }
  });
  return holds;
}

}  // namespace

bool follows_its_formula(const Scene& scene, const Image& image) {
  if (scene.kind == SceneKind::kLine)
    return is_the_line(std::get<Line::Settings>(scene.pixel_settings), image);
  return scene.kind != SceneKind::kRipple ||
         is_the_ripple(std::get<Ripple::Settings>(scene.pixel_settings), scene.time, image);
}

}  // namespace pixelrace
