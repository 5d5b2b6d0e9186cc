// What is done with depth and index maps, and to their cameras. Each is called with every index below
// `count`.
#pragma once

#include "cuda/kernels/maps/checksums.hpp"

namespace pixelrace {

/// While it is drawn, an index map holds cells with the row in place of the colour. The least cell is then
/// the nearest point and, at equal depth, the lowest row. Both halves of an empty cell are -1, so neither
/// needs a branch.
PR_HD float depth_in(Cell cell) { return float_of(greater(static_cast<int32_t>(depth_of(cell)), 0)); }
PR_HD Cell index_in(Cell cell) { return int64_t{static_cast<int32_t>(colour_of(cell))}; }

struct PrepareCameras {
  size_t count;
  CameraMatrices cameras;
  PixelRect rect;
  MapCamera* views;
  /// May be null.
  uint32_t* checksums;

  PR_HD void operator()(size_t i) const {
    views[i] = map_camera_of(cameras, i, rect);
    if (checksums != nullptr) checksums[i] = checksum_of(cameras, i);
  }
};

/// The least of `size` cells along a row or a column. One pass each way spreads centres over square splats.
/// A frame's splats may be round or differ in size, so SpreadCentres has to scatter them with atomics. That
/// would make a dense map several times slower, even along one axis at a time.
struct SpreadCells {
  size_t count;
  const Cell* from;
  Cell* to;
  /// The size of one image of `to`, and of one of `from`.
  uint32_t width, height, from_width, from_height;
  /// The distance from one cell of a run to the next.
  uint32_t step;
  int size;

  PR_HD void operator()(size_t i) const {
    const size_t row = i / width;
    const Cell* run = from + (row / height * from_height + row % height) * from_width + i % width;
    Cell least = kEmptyCell;
    for (int k = 0; k < size; ++k) least = lesser(least, run[size_t{step} * k]);
    to[i] = least;
  }
};

PR_HD Projected project_place(Double3 place, const MapCamera& view, bool distorts) {
  const Float3 p = anchored(place.x, place.y, place.z, view.projection.anchor);
  return distorts ? view.of_anchored<true>(p) : view.of_anchored<false>(p);
}

/// It is called for each camera and point.
struct MarkVisible {
  size_t count;
  PointList points;
  MapCameras views;
  Matrices depths;
  float tolerance;
  size_t rows;
  bool* visible;

  PR_HD void operator()(size_t i) const {
    const size_t camera = i / points.count;
    const MapCamera& view = views[camera];
    const RowPoint<double> point = points[i % points.count];
    const Projected q = project_place({point.x, point.y, point.z}, view, views.distort);
    bool shows = false;
    if (view.projection.sees(q)) {
      const auto front = static_cast<float>(depths(camera, floor_to_int(q.v), floor_to_int(q.u)));
      shows = !(front > 0) || q.depth - front <= tolerance;
    }
    visible[camera * rows + point.row] = shows;
  }
};

/// What became of the finite points under one camera.
struct ProjectionCounts : LandingCounts {
  CameraFlaw flaw;
};

/// It is called for each camera and each of its `runs` of points.
struct CountProjections {
  static constexpr size_t kRun = 256;
  size_t count;
  PointList points;
  MapCameras views;
  size_t runs;
  ProjectionCounts* counts;

  PR_HD void operator()(size_t i) const {
    const MapCamera& view = views[i / runs];
    const size_t first = i % runs * kRun;
    LandingCounts own{};
    for (size_t k = first; k < lesser<size_t>(first + kRun, points.count); ++k) {
      const Double3 place = points.place(k);
      if (is_finite(place)) own.add(view.projection, project_place(place, view, views.distort));
    }
    ProjectionCounts& all = counts[i / runs];
    atomic_add(&all.behind, own.behind);
    atomic_add(&all.outside, own.outside);
    atomic_add(&all.landed, own.landed);
    if (first == 0) all.flaw = view.flaw;
  }
};

/// For each pixel and channel. An element is copied as a word of its size, whatever it means.
struct GatherFeatures {
  size_t count;
  const int64_t* index;
  const void* features;
  int64_t rows, channels, row_stride, channel_stride;
  int element_bytes;
  /// It keeps what it holds where the index names no row.
  void* image;

  PR_HD void operator()(size_t i) const {
    const int64_t row = index[i / channels], channel = i % channels;
    if (row < 0 || row >= rows) return;
    const int64_t from = row * row_stride + channel * channel_stride;
    if (element_bytes == 1) copy<uint8_t>(from, i);
    if (element_bytes == 2) copy<uint16_t>(from, i);
    if (element_bytes == 4) copy<uint32_t>(from, i);
    if (element_bytes == 8) copy<uint64_t>(from, i);
  }

  template <class Word>
  PR_HD void copy(int64_t from, size_t to) const {
    static_cast<Word*>(image)[to] = static_cast<const Word*>(features)[from];
  }
};

/// Three floats or doubles for each place.
struct PlaceArray {
  void* data;
  bool is_double;

  PR_HD void set(size_t index, Double3 place) const {
    if (is_double) {
      static_cast<Double3*>(data)[index] = place;
    } else {
      static_cast<Float3*>(data)[index] = as_floats(place);
    }
  }
};

/// It is called for each camera and pixel.
struct Unproject {
  size_t count;
  Matrices depths;
  CameraMatrices cameras;
  MapCameras views;
  PlaceArray places;

  PR_HD void operator()(size_t i) const {
    const size_t row = i / depths.columns, image = row / depths.rows;
    const int64_t u = i % depths.columns, v = row % depths.rows;
    const double depth = depths(image, v, u);
    Double3 place{NAN, NAN, NAN};
    const MapCamera& view = views[views.count > 1 ? image : 0];
    if (depth > 0 && is_finite(depth) && view.flaw == CameraFlaw::kNone) {
      const WholeCamera camera(cameras, image);
      const double y = (v - camera.cy) / camera.fy;
      Ray<double> ray{(u - camera.cx - camera.skew * y) / camera.fx, y};
      if (views.distort) ray = view.distortion.undone(ray);
      place = camera.to_world(Double3{ray.x, ray.y, 1} * depth);
    }
    places.set(i, place);
  }
};

}  // namespace pixelrace
