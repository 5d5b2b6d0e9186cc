// A line: every pixel decides for itself whether it is lit.
#pragma once

#include <cstdlib>
#include <utility>

#include "cuda/kernels/pixel/canvas.hpp"

namespace pixelrace {

class Line {
 public:
  static constexpr const char* kName = "line";
  static constexpr bool kAnimated = false;

  enum class Method : uint8_t { kExact, kSmooth, kSlope };
  static constexpr std::array kMethodNames{"exact", "smooth", "slope"};

  struct Settings {
    Auto<2> from, to;
    Method method = Method::kExact;
    double width = 3;

    SettingList describe() {
      return {
          {"from",
           "From",
           numbers(from),
           "One end of the line, in pixels from the top left.",
           kCanvasCoordinates,
           {},
           "X,Y",
           true},
          {"to", "To", numbers(to), "The other end of the line.", kCanvasCoordinates, {}, "X,Y", true},
          {"line-method", "Method", choice(method, kMethodNames),
           "exact: the nearest pixel at each step. smooth: anti-aliased. slope: y = a*x + b, with its gaps."},
          {"line-width",
           "Width",
           number(width),
           "The width of a smooth line, in pixels.",
           {0.1, 1000},
           {0.5, 40}}};
    }
    /// x0, y0, x1, y1.
    std::array<int, 4> ends(int w, int h) const {
      return {static_cast<int>(from.value_or(0, w * 0.15)), static_cast<int>(from.value_or(1, h * 0.8)),
              static_cast<int>(to.value_or(0, w * 0.85)), static_cast<int>(to.value_or(1, h * 0.2))};
    }
    bool operator==(const Settings&) const = default;
  };

  Line(const Settings& settings, const Canvas& canvas)
      : method_(settings.method), radius_(static_cast<float>(settings.width / 2)) {
    auto [x0, y0, x1, y1] = settings.ends(canvas.width, canvas.height);
    if (x0 != x1) {
      slope_ = static_cast<double>(y1 - y0) / (x1 - x0);
      intercept_ = y0 - slope_ * x0;
    }
    // Always walk up the major axis, so that both directions light the same pixels.
    steep_ = std::abs(y1 - y0) > std::abs(x1 - x0);
    if (steep_ ? y1 < y0 : x1 < x0) {
      std::swap(x0, x1);
      std::swap(y0, y1);
    }
    x0_ = x0;
    y0_ = y0;
    dx_ = x1 - x0;
    dy_ = y1 - y0;
    length_ = static_cast<float>(std::hypot(dx_, dy_));
    const int reach = method_ == Method::kSmooth ? static_cast<int>(radius_) + 2 : 0;
    left_ = lesser(x0, x1) - reach;
    right_ = greater(x0, x1) + reach;
    top_ = lesser(y0, y1) - reach;
    bottom_ = greater(y0, y1) + reach;
  }

  PR_HD Rgba operator()(int x, int y) const {
    if (x < left_ || x > right_ || y < top_ || y > bottom_) return grey(0);
    if (method_ == Method::kExact) return grey(is_nearest(x - x0_, y - y0_) ? 255 : 0);
    if (method_ == Method::kSmooth) return grey(coverage(x - x0_, y - y0_));
    // One pixel a column at most: steep lines get gaps, and a vertical one has no slope at all.
    return grey(dx_ != 0 && y == static_cast<int>(slope_ * x + intercept_) ? 255 : 0);
  }

  bool has_usual_settings() const { return method_ == Method::kExact; }
  PR_HD void assume_usual_settings() { method_ = Method::kExact; }

 private:
  /// The line's distance from a pixel, times its length: exact in integers.
  PR_HD int64_t cross(int x, int y) const { return int64_t{y} * dx_ - int64_t{x} * dy_; }

  /// Within half a pixel along the minor axis; a tie goes to the larger coordinate.
  PR_HD bool is_nearest(int x, int y) const {
    const int major = greater(steep_ ? dy_ : dx_, 1);
    const int64_t offset = 2 * (steep_ ? -cross(x, y) : cross(x, y));
    return offset > -major && offset <= major;
  }

  /// From the distance to the segment, which gives round ends.
  PR_HD uint32_t coverage(int x, int y) const {
    const auto across = static_cast<float>(cross(x, y));
    if (std::fabs(across) > (radius_ + 1) * length_) return 0;
    const bool before = int64_t{x} * dx_ + int64_t{y} * dy_ <= 0;
    const bool after = int64_t{x - dx_} * dx_ + int64_t{y - dy_} * dy_ >= 0;
    const auto ex = static_cast<float>(before ? x : x - dx_);
    const auto ey = static_cast<float>(before ? y : y - dy_);
    const float distance = before || after ? std::sqrt(ex * ex + ey * ey) : std::fabs(across) / length_;
    const float covered = lesser(distance + 0.5F, radius_) - greater(distance - 0.5F, -radius_);
    return static_cast<uint32_t>(std::floor(clamped(covered, 0.0F, 1.0F) * 255 + 0.5F));
  }

  Method method_;
  float radius_;
  float length_;
  bool steep_;
  int x0_, y0_, dx_, dy_;
  int left_, right_, top_, bottom_;
  double slope_ = 0, intercept_ = 0;
};

}  // namespace pixelrace
