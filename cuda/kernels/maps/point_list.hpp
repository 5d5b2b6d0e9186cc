// The points that depth and index maps are made of: a caller's array as it lies, or a sorted copy.
#pragma once

#include "cuda/kernels/clusters/layout.hpp"
#include "cuda/kernels/maps/camera.hpp"

namespace pixelrace {

/// A point of a sorted copy, with its row in the caller's array.
template <class T>
struct alignas(16) RowPoint {
  T x, y, z;
  uint32_t row;
};

/// A float and the same number as a double give the same bits, since a double's rounding is too fine to
/// change a float's.
template <class T>
PR_HD Float3 anchored(T x, T y, T z, Float3 anchor) {
  return {static_cast<float>(x - anchor.x), static_cast<float>(y - anchor.y),
          static_cast<float>(z - anchor.z)};
}

struct PointList {
  const void* data = nullptr;
  /// The strides count elements.
  int64_t row_stride = 3, column_stride = 1;
  uint32_t count = 0;
  bool is_double = false;
  /// They are RowPoints.
  bool is_sorted = false;

  template <class T>
  PR_HD RowPoint<T> get(size_t index) const {
    if (is_sorted) return static_cast<const RowPoint<T>*>(data)[index];
    const T* point = static_cast<const T*>(data) + static_cast<int64_t>(index) * row_stride;
    return {point[0], point[column_stride], point[2 * column_stride], static_cast<uint32_t>(index)};
  }
  PR_HD RowPoint<double> operator[](size_t index) const {
    if (is_double) return get<double>(index);
    const RowPoint<float> point = get<float>(index);
    return {point.x, point.y, point.z, point.row};
  }
  PR_HD Double3 place(size_t index) const {
    const RowPoint<double> point = (*this)[index];
    return {point.x, point.y, point.z};
  }
};

/// Calls `work` with a zero of the points' type, and with whether the lens distorts as a type.
template <class Work>
void with_kinds(const PointList& points, const MapCameras& views, const Work& work) {
  const auto with_lens = [&](auto zero) {
    views.distort ? work(zero, std::true_type()) : work(zero, std::false_type());
  };
  points.is_double ? with_lens(0.0) : with_lens(0.0F);
}

/// The bounds of kGroupPoints neighbours in a sorted copy.
struct GroupBounds {
  Double3 centre, half;
};

/// A point's place in its GroupBounds, to 11, 11 and 10 bits: a quarter of its bytes, and enough to rule it
/// out.
struct Sketch {
  uint32_t word;

  static PR_HD Sketch of(Double3 place, const GroupBounds& bounds) {
    const auto step = [](double offset, double half, double steps) {
      return static_cast<uint32_t>(clamped((offset / half + 1) * (steps / 2), 0.0, steps - 1));
    };
    const Double3 offset = place - bounds.centre;
    return {step(offset.x, bounds.half.x, 2048) | step(offset.y, bounds.half.y, 2048) << 11 |
            step(offset.z, bounds.half.z, 1024) << 22};
  }
  /// The fields where they lie, as floats below the normal range. A GPU takes those at full speed, so this
  /// needs no conversion.
  PR_HD Float3 numbers() const {
    return {float_of(word & 0x7FF), float_of(word & 0x3FF800), float_of(word >> 22)};
  }

  /// A point is within error() of centre + scale() * (numbers() - middle()) on each axis.
  static PR_HD Double3 scale(const GroupBounds& b) {
    return {0x1p139 * b.half.x, 0x1p128 * b.half.y, 0x1p140 * b.half.z};
  }
  static PR_HD Double3 middle() { return {1023.5 * 0x1p-149, 1023.5 * 0x1p-138, 511.5 * 0x1p-149}; }
  static PR_HD Double3 error(const GroupBounds& b) {
    return {b.half.x / 2047, b.half.y / 2047, b.half.z / 1023};
  }

  /// A thread takes this many neighbours, four at a time.
  static constexpr uint32_t kRun = 16, kRuns = kGroupPoints / kRun;
  /// Where in its group a point's sketch lies, so that the threads' loads lie side by side.
  static PR_HD uint32_t slot_of(uint32_t point) {
    return point % kRun / 4 * (4 * kRuns) + point / kRun * 4 + point % 4;
  }
};

/// With `bounds`, the points are sorted. Only a GPU has sketches.
struct MapPoints {
  PointList list;
  const GroupBounds* bounds = nullptr;
  const Sketch* sketches = nullptr;
  /// If it is set, drawing points that are not sorted leaves their checksums here.
  uint32_t* checksums = nullptr;

  PR_HD uint32_t groups() const { return blocks_for(list.count, kGroupPoints); }
};

}  // namespace pixelrace
