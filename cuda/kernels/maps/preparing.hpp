// From a caller's points to a sorted copy, and back. Each pass is called with every index below `count`.
#pragma once

#include "cuda/kernels/maps/passes.hpp"

namespace pixelrace {

/// For each run of rows: lists its finite points as the k-d partition takes them, with the row for a colour.
struct CollectFinite {
  static constexpr size_t kRun = 64;
  size_t count;
  PointList points;
  Point* collected;
  uint32_t* total;

  PR_HD void operator()(size_t run) const {
    const size_t first = run * kRun, end = lesser<size_t>(first + kRun, points.count);
    uint32_t finite = 0;
    for (size_t row = first; row < end; ++row) finite += is_finite(points.place(row)) ? 1 : 0;
    Point* next = collected + atomic_add(total, finite);
    const Double3 origin = near_the_points();
    const auto tamed = [](double value) { return static_cast<float>(clamped(value, -1e30, 1e30)); };
    for (size_t row = first; row < end; ++row) {
      const Double3 place = points.place(row), p = place - origin;
      if (is_finite(place)) *next++ = {tamed(p.x), tamed(p.y), tamed(p.z), static_cast<uint32_t>(row)};
    }
  }

  /// Floats could not tell a survey's points apart. A poor choice here costs speed, and nothing else.
  PR_HD Double3 near_the_points() const {
    for (size_t eighth = 3; eighth < 11 && points.is_double; ++eighth) {
      const Double3 place = points.place(points.count * (eighth % 8) / 8);
      if (is_finite(place)) return place;
    }
    return {0, 0, 0};
  }
};

struct CopyInOrder {
  size_t count;
  PointList points;
  const Point* collected;
  const uint32_t* order;
  void* sorted;

  PR_HD void operator()(size_t i) const {
    const uint32_t row = collected[order[i]].colour;
    if (points.is_double) {
      static_cast<RowPoint<double>*>(sorted)[i] = points.get<double>(row);
    } else {
      static_cast<RowPoint<float>*>(sorted)[i] = points.get<float>(row);
    }
  }
};

/// It is called for each group.
struct MeasureBounds {
  size_t count;
  PointList points;
  GroupBounds* bounds;

  PR_HD void operator()(size_t group) const {
    const size_t first = group * kGroupPoints, end = lesser<size_t>(first + kGroupPoints, points.count);
    Double3 low = points.place(first), high = low;
    for (size_t i = first; i < end; ++i) {
      const Double3 p = points.place(i);
      low = {lesser(p.x, low.x), lesser(p.y, low.y), lesser(p.z, low.z)};
      high = {greater(p.x, high.x), greater(p.y, high.y), greater(p.z, high.z)};
    }
    // The half is taken from the centre as it was rounded.
    const Double3 centre = low * 0.5 + high * 0.5, down = centre - low, up = high - centre;
    bounds[group] = {centre, {greater(down.x, up.x), greater(down.y, up.y), greater(down.z, up.z)}};
  }
};

/// It is called for each point of the whole groups.
struct SketchPoints {
  size_t count;
  PointList points;
  const GroupBounds* bounds;
  Sketch* sketches;

  PR_HD void operator()(size_t i) const {
    const size_t group = i / kGroupPoints;
    sketches[group * kGroupPoints + Sketch::slot_of(i % kGroupPoints)] =
        Sketch::of(points.place(i), bounds[group]);
  }
};

struct RestoreRows {
  size_t count;
  PointList points;
  PlaceArray places;

  PR_HD void operator()(size_t i) const { places.set(points[i].row, points.place(i)); }
};

}  // namespace pixelrace
