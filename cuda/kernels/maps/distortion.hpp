// OpenCV's two lens models. They use only operations that are correctly rounded, and no maths library, so
// that both back ends give the same bits.
#pragma once

#include "cuda/base/basics.hpp"

namespace pixelrace {

constexpr int kMostCoefficients = 14, kFisheyeCoefficients = 4;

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
    scale *= shrink;
    squared *= shrink * shrink;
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

/// Rewrites a polynomial in q as one in q - centre.
template <int kTerms>
PR_HD void expand_about(double centre, double (&terms)[kTerms], float (&expanded)[kTerms]) {
  for (int i = 0; i < kTerms; ++i) {
    for (int k = kTerms - 2; k >= i; --k) terms[k] += centre * terms[k + 1];
    expanded[i] = terms[i];
  }
}

/// The square of the radius, up to `widest`, at which the terms of a denominator cancel most; 0 if they
/// hardly do.
PR_HD float worst_cancellation(const double (&terms)[4], double widest) {
  double worst = 0, least_left = 0.5, next = 0.125;
  while (next < widest && next < 8) {
    const double radius = next;
    next *= 1.0625;
    const double q = radius * radius, a = terms[1] * q, b = terms[2] * q * q, c = terms[3] * q * q * q;
    const double left = std::fabs(1 + a + b + c) / (1 + std::fabs(a) + std::fabs(b) + std::fabs(c));
    if (left >= least_left) continue;
    least_left = left;
    worst = q;
  }
  return worst;
}

struct Distortion {
  /// The radial factor is the ratio of two polynomials in the square of the radius, or of a fisheye's angle.
  /// A fitted lens often has both near zero at once, so they are expanded about that `centre`, where floats
  /// would otherwise lose their digits.
  float above[5]{}, below[4]{}, centre = 0;
  float tangential[2]{}, prism[4]{};
  /// The entries of a tilted sensor's homography that are not zero.
  float tilt[6]{};
  /// Past this square the model turns back, and would put points from far outside the view into it.
  float limit = 0;
  bool is_fisheye = false;

  Distortion() = default;
  /// `given` is in OpenCV's order, filled up with zeros. `corner` is the radius of the image's farthest
  /// corner.
  PR_HD Distortion(const double* given, bool fisheye, double corner) : is_fisheye(fisheye) {
    double upper[5]{1, given[0], given[1], fisheye ? given[2] : given[4], fisheye ? given[3] : 0};
    double lower[4]{1, given[5], given[6], given[7]};
    const bool is_rational = lower[1] != 0 || lower[2] != 0 || lower[3] != 0;
    if (is_rational) centre = worst_cancellation(lower, corner);
    expand_about(centre, upper, above);
    expand_about(centre, lower, below);
    for (int i = 0; i < 2 && !fisheye; ++i) tangential[i] = given[2 + i];
    for (int i = 0; i < 4; ++i) prism[i] = given[8 + i];
    const Ray<double> a = direction_at(given[12]), b = direction_at(given[13]);
    tilt[0] = a.x;
    tilt[1] = -a.y * b.y;
    tilt[2] = b.x;
    tilt[3] = b.y;
    tilt[4] = -b.x * a.y;
    tilt[5] = b.x * a.x;
    limit = turning_square(is_rational ? corner : 0);
  }

  bool operator==(const Distortion&) const = default;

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
        ray = {ray.x + step.x, ray.y + step.y};
        at = next;
        break;
      }
    }
    return {NAN, NAN};
  }

 private:
  template <class T>
  PR_HD T numerator(T q) const {
    const T t = q - centre;
    return above[0] + t * (above[1] + t * (above[2] + t * (above[3] + t * above[4])));
  }
  template <class T>
  PR_HD T denominator(T q) const {
    const T t = q - centre;
    return below[0] + t * (below[1] + t * (below[2] + t * below[3]));
  }
  PR_HD double bent_radius(double radius) const {
    return radius * numerator(radius * radius) / denominator(radius * radius);
  }

  /// Whether a point that moves outwards at this radius moves outwards in the image too, in any direction.
  PR_HD bool grows_at(double radius) const {
    const double q = radius * radius, t = q - centre, n = numerator(q), d = denominator(q);
    const double n_slope = above[1] + t * (2.0 * above[2] + t * (3.0 * above[3] + t * 4 * above[4]));
    const double d_slope = below[1] + t * (2.0 * below[2] + t * 3 * below[3]);
    const auto sum = [](double a, double b) { return std::fabs(a) + std::fabs(b); };
    const double sideways = radius * (6 * sum(tangential[0], tangential[1]) + 2 * sum(prism[0], prism[2]) +
                                      4 * q * sum(prism[1], prism[3]));
    return n * d > 0 && n * d + 2 * q * (n_slope * d - n * d_slope) > sideways * d * d;
  }

  /// The same, if there is no pole on the way from one radius to the other.
  PR_HD bool grows_between(double from, double to) const {
    return grows_at(to) && (denominator(from * from) > 0) == (denominator(to * to) > 0);
  }

  /// A pole with a zero beside it disturbs a narrow ring, past which the lens goes on as before. Returns a
  /// radius a little past `ring` at which it has passed the image radius `reached`, or 0 if there is none.
  PR_HD double radius_past(double ring, double reached) const {
    for (int step = 0; step < 4; ++step, ring *= 1.0625) {
      if (grows_at(ring) && bent_radius(ring) > reached) return ring;
    }
    return 0;
  }

  /// Rings are passed over until the image radius `corner`. One beyond that could only throw points into
  /// view.
  PR_HD double turning_square(double corner) const {
    const double widest = is_fisheye ? 1.6 : 1e4;
    // The radius before `low` is far enough from a ring to be undisturbed.
    double before = 0, low = 0, high = 0.125;
    while (high < widest) {
      if (!grows_between(low, high)) {
        const double reached = bent_radius(before);
        const double past = reached < corner ? radius_past(high, reached) : 0;
        if (past == 0) break;
        high = past;
      }
      before = low;
      low = high;
      high *= high < 8 ? 1.0625 : 1.5;
    }
    for (int round = 0; round < 16; ++round) {
      const double middle = (low + high) / 2;
      (grows_between(low, middle) ? low : high) = middle;
    }
    return low * low;
  }
};

}  // namespace pixelrace
