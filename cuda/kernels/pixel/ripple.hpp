// Rings that travel outward: grey = int((cos(2 pi (d / wavelength - speed * time)) + 1) * 127).
#pragma once

#include "cuda/base/rounding.hpp"
#include "cuda/kernels/pixel/canvas.hpp"

namespace pixelrace {

class Ripple {
 public:
  static constexpr const char* kName = "ripple";
  static constexpr bool kAnimated = true;

  struct Settings {
    double wavelength = 50;
    double speed = 1;
    Auto<2> centre;
    ColourMap map = ColourMap::kGrey;

    SettingList describe() {
      return {
          {"wavelength",
           "Wavelength",
           number(wavelength),
           "The distance between rings, in pixels.",
           {0.01, 1e6},
           {2, 400},
           "PX"},
          {"speed",
           "Speed",
           number(speed),
           "Rings a second; negative runs inward.",
           {-1000, 1000},
           {-4, 4},
           "HZ"},
          {"centre",
           "Centre",
           numbers(centre),
           "Where the rings start. Automatic: the middle of the image.",
           kCanvasCoordinates,
           {},
           "X,Y"},
          {"ripple-map", "Colour map", choice(map, kColourMapNames), "The colours from trough to crest."}};
    }
    std::array<double, 2> middle(int w, int h) const {
      return {centre.value_or(0, w / 2.0), centre.value_or(1, h / 2.0)};
    }
    bool operator==(const Settings&) const = default;
  };

  Ripple(const Settings& settings, const Canvas& canvas)
      : centre_x_(settings.middle(canvas.width, canvas.height)[0]),
        centre_y_(settings.middle(canvas.width, canvas.height)[1]),
        frequency_(1 / settings.wavelength),
        // Whole turns are dropped in double, so that a day of running costs no precision.
        phase_(static_cast<float>(std::remainder(settings.speed * canvas.time, 1.0))),
        narrow_{static_cast<float>(centre_x_), static_cast<float>(centre_y_), static_cast<float>(frequency_)},
        map_(settings.map == ColourMap::kGrey ? nullptr : canvas.colour_map(settings.map)) {
    const double reach = std::hypot(std::fabs(centre_x_ - canvas.width / 2.0) + canvas.width / 2.0,
                                    std::fabs(centre_y_ - canvas.height / 2.0) + canvas.height / 2.0);
    // Beyond a thousand rings a float no longer places a crest to within one level.
    needs_double_ = reach * frequency_ > 1000;
  }

  PR_HD Rgba operator()(int x, int y) const {
    const uint32_t level = floor_to_int(std::fma(cosine_of_turns(turns(x, y)), 127.0F, 127.0F));
    return map_ != nullptr ? opaque(map_[level]) : grey(level);
  }

  bool has_usual_settings() const { return !needs_double_ && map_ == nullptr; }
  PR_HD void assume_usual_settings() {
    needs_double_ = false;
    map_ = nullptr;
  }

 private:
  PR_HD float turns(int x, int y) const {
    if (needs_double_) {
      const double dx = x - centre_x_, dy = y - centre_y_;
      const double rings = std::sqrt(dx * dx + dy * dy) * frequency_;
      return static_cast<float>(rings - std::floor(rings)) - phase_;
    }
    const float dx = static_cast<float>(x) - narrow_.x, dy = static_cast<float>(y) - narrow_.y;
    return std::fma(square_root(std::fma(dx, dx, std::fma(dy, dy, 1e-20F))), narrow_.z, -phase_);
  }

  /// A polynomial, since the library cosines of the CPU and the GPU differ in their last bits.
  PR_HD static float cosine_of_turns(float turns) {
    const float t = 0.25F - std::fabs(turns - nearest_whole(turns));  // cos(2 pi turns) = sin(2 pi t)
    const float t2 = t * t;
    return t * std::fma(t2, std::fma(t2, std::fma(t2, -70.9934F, 81.34077F), -41.337142F), 6.283164F);
  }

  double centre_x_, centre_y_, frequency_;
  float phase_;
  Float3 narrow_;  // the centre and the frequency as floats
  const Rgb* map_;
  bool needs_double_;
};

}  // namespace pixelrace
