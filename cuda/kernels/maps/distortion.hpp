// OpenCV's two lens models. They use only operations that are correctly rounded, and no maths library, so
// that both back ends give the same bits.
#pragma once

#include "cuda/base/basics.hpp"

namespace pixelrace {

constexpr int kMostCoefficients = 14;

/// A place on the plane z = 1.
template <class T>
struct Ray {
  T x, y;
};

/// atan(r) / r, from the square of r. Halving the angle twice leaves a short series.
template <class T>
PR_HD T angle_over_radius(T squared) {
  T scale = 4;
  for (int halving = 0; halving < 2; ++halving) {
    const T shrink = 1 / (1 + std::sqrt(1 + squared));
    scale *= shrink, squared *= shrink * shrink;
  }
  const auto term = [&](T divisor, T rest) { return 1 / divisor - squared * rest; };
  const T tail = term(11, term(13, term(15, term(17, term(19, 0)))));
  return scale * term(1, term(3, term(5, term(7, term(9, tail)))));
}

/// The cosine and the sine of an angle of up to a right angle.
PR_HD Ray<double> direction_at(double angle) {
  Ray<double> sum{1, 1};
  for (int n = 20; n > 0 && angle != 0; n -= 2)
    sum = {1 - sum.x * angle * angle / (n * (n - 1)), 1 - sum.y * angle * angle / (n * (n + 1))};
  return {sum.x, sum.y * angle};
}

struct Distortion {
  /// The radial factor is the ratio of two polynomials in the square of the radius, or of a fisheye's angle.
  float above[4]{}, below[3]{};
  float tangential[2]{}, prism[4]{};
  /// The entries of a tilted sensor's homography that are not zero.
  float tilt[6]{};
  /// Past this square the model turns back, and would put points from far outside the view into it.
  float limit = 0;
  bool is_fisheye = false;

  Distortion() = default;
  /// `given` is in OpenCV's order, filled up with zeros.
  PR_HD Distortion(const double* given, bool fisheye) : is_fisheye(fisheye) {
    above[0] = given[0], above[1] = given[1];
    if (fisheye) {
      above[2] = given[2], above[3] = given[3];
    } else {
      tangential[0] = given[2], tangential[1] = given[3], above[2] = given[4];
    }
    for (int i = 0; i < 3; ++i) below[i] = given[5 + i];
    for (int i = 0; i < 4; ++i) prism[i] = given[8 + i];
    const Ray<double> a = direction_at(given[12]), b = direction_at(given[13]);
    tilt[0] = a.x, tilt[1] = -a.y * b.y, tilt[2] = b.x;
    tilt[3] = b.y, tilt[4] = -b.x * a.y, tilt[5] = b.x * a.x;
    limit = turning_square();
  }

  /// NaN past the limit.
  template <class T>
  PR_HD Ray<T> operator()(Ray<T> ray) const {
    const T x = ray.x, y = ray.y, radius_squared = x * x + y * y;
    const T to_angle = is_fisheye ? angle_over_radius(radius_squared) : 1;
    const T q = radius_squared * to_angle * to_angle;
    const T radial = to_angle * numerator(q) / denominator(q);
    const T bent_x = x * radial + 2 * tangential[0] * x * y + tangential[1] * (q + 2 * x * x) +
                     q * (prism[0] + q * prism[1]);
    const T bent_y = y * radial + 2 * tangential[1] * x * y + tangential[0] * (q + 2 * y * y) +
                     q * (prism[2] + q * prism[3]);
    const T w = tilt[3] * bent_x + tilt[4] * bent_y + tilt[5];
    const T shrink = (static_cast<int>(q < limit) & static_cast<int>(w > 0)) != 0 ? 1 / w : T{NAN};
    return {tilt[0] * bent_x * shrink, (tilt[1] * bent_x + tilt[2] * bent_y) * shrink};
  }

  /// The ray that lands on `bent`, by Newton's method; NaN if there is none.
  PR_HD Ray<double> undone(Ray<double> bent) const {
    Ray<double> ray{0, 0}, at{0, 0};
    const auto miss = [&](Ray<double> place) {
      return std::fabs(place.x - bent.x) + std::fabs(place.y - bent.y);
    };
    for (int round = 0; round < 40; ++round) {
      if (miss(at) < 1e-11) return ray;
      // The slopes are taken towards the axis, since the other side may be past the limit.
      const double dx = std::copysign(1e-7, -ray.x) - 1e-7 * ray.x;
      const double dy = std::copysign(1e-7, -ray.y) - 1e-7 * ray.y;
      const Ray<double> across = (*this)(Ray<double>{ray.x + dx, ray.y});
      const Ray<double> down = (*this)(Ray<double>{ray.x, ray.y + dy});
      const double a = across.x - at.x, b = down.x - at.x, c = across.y - at.y, d = down.y - at.y;
      const double u = bent.x - at.x, v = bent.y - at.y, determinant = a * d - b * c;
      Ray<double> step{dx * (d * u - b * v) / determinant, dy * (a * v - c * u) / determinant};
      for (int halving = 0;; ++halving, step = {step.x / 2, step.y / 2}) {
        if (halving == 12) return {NAN, NAN};
        const Ray<double> next = (*this)(Ray<double>{ray.x + step.x, ray.y + step.y});
        if (!(miss(next) < miss(at))) continue;
        ray = {ray.x + step.x, ray.y + step.y}, at = next;
        break;
      }
    }
    return {NAN, NAN};
  }

 private:
  template <class T>
  PR_HD T numerator(T q) const {
    return 1 + q * (above[0] + q * (above[1] + q * (above[2] + q * above[3])));
  }
  template <class T>
  PR_HD T denominator(T q) const {
    return 1 + q * (below[0] + q * (below[1] + q * below[2]));
  }

  /// Whether a point that moves outwards at this radius moves outwards in the image too, in any direction.
  PR_HD bool grows_at(double radius) const {
    const double q = radius * radius, n = numerator(q), d = denominator(q);
    const double n_slope = above[0] + q * (2.0 * above[1] + q * (3.0 * above[2] + q * 4 * above[3]));
    const double d_slope = below[0] + q * (2.0 * below[1] + q * 3 * below[2]);
    const auto sum = [](double a, double b) { return std::fabs(a) + std::fabs(b); };
    const double sideways = radius * (6 * sum(tangential[0], tangential[1]) + 2 * sum(prism[0], prism[2]) +
                                      4 * q * sum(prism[1], prism[3]));
    return n * d > 0 && n * d + 2 * q * (n_slope * d - n * d_slope) > sideways * d * d;
  }

  PR_HD double turning_square() const {
    const double widest = is_fisheye ? 1.6 : 1e4;
    double low = 0, high = 0.125;
    while (high < widest && grows_at(high)) low = high, high *= high < 8 ? 1.0625 : 1.5;
    for (int round = 0; round < 16; ++round) (grows_at((low + high) / 2) ? low : high) = (low + high) / 2;
    return low * low;
  }
};

}  // namespace pixelrace
