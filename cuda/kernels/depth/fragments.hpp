// What comes before and after a depth test: points become fragments, and its results become cells.
#pragma once

#include <cfloat>

#include "cuda/base/atomics.hpp"
#include "cuda/kernels/projection.hpp"

namespace pixelrace {

/// The zbuffer task's `Frame`, field for field, in a back end's memory.
struct DepthFrame {
  int32_t n;
  int32_t* pixel;
  uint32_t* z;
  uint8_t* colour;
  int32_t pixels;
  uint32_t* depth;
  uint8_t* image;
  Cell* cell;
  int32_t* lock;
};

constexpr uint32_t kInfinityBits = 0x7F800000;

/// One thread takes this many points in order, so that fragments keep the order of their points.
constexpr size_t kChunkPoints = 32;

struct Chunks {
  const Point* points;
  size_t point_count;
  View view;

  template <class Visit>
  PR_HD void for_each_fragment(size_t chunk, Visit visit) const {
    for (size_t i = chunk * kChunkPoints; i < lesser(point_count, (chunk + 1) * kChunkPoints); ++i)
      view.for_each_fragment(points[i], visit);
  }
};

struct CountFragments {
  Chunks chunks;
  size_t count;
  uint32_t* counts;

  size_t cost() const { return kChunkPoints * chunks.view.splat.area(); }

  PR_HD void operator()(size_t chunk) const {
    uint32_t found = 0;
    chunks.for_each_fragment(chunk, [&](Fragment /*unused*/) { ++found; });
    counts[chunk] = found;
  }
};

struct WriteFragments {
  Chunks chunks;
  size_t first, count;
  /// For each chunk, where its fragments start in the frame.
  const uint32_t* starts;
  DepthFrame frame;

  size_t cost() const { return kChunkPoints * chunks.view.splat.area(); }

  PR_HD void operator()(size_t thread) const {
    size_t i = starts[first + thread];
    chunks.for_each_fragment(first + thread, [&](Fragment f) {
      frame.pixel[i] = static_cast<int32_t>(f.pixel);
      frame.z[i] = f.depth;
      frame.colour[3 * i] = red(f.colour);
      frame.colour[3 * i + 1] = green(f.colour);
      frame.colour[3 * i + 2] = blue(f.colour);
      ++i;
    });
  }
};

struct ClearResults {
  PixelRect rect;
  DepthFrame frame;

  PR_HD void operator()(int x, int y) const {
    const size_t i = rect.index(x, y);
    frame.depth[i] = kInfinityBits;
    frame.image[3 * i] = frame.image[3 * i + 1] = frame.image[3 * i + 2] = 0;
    frame.cell[i] = kEmptyCell;
    frame.lock[i] = 0;
  }
};

/// A kernel may leave anything as a depth. What is no distance counts as the farthest one.
PR_HD Cell cell_from_results(uint32_t depth, Rgb colour) {
  if (depth == kInfinityBits && colour == 0) return kEmptyCell;
  return make_cell(depth == 0 || depth >= kInfinityBits ? bits_of(FLT_MAX) : depth, colour);
}

struct PackCells {
  PixelRect rect;
  DepthFrame frame;
  Cell* cells;
  /// The cells hold an earlier batch, and the nearer of the two stays.
  bool merges;

  PR_HD void operator()(int x, int y) const {
    const size_t i = rect.index(x, y);
    const Cell cell = cell_from_results(
        frame.depth[i], make_rgb(frame.image[3 * i], frame.image[3 * i + 1], frame.image[3 * i + 2]));
    cells[i] = merges ? lesser(cells[i], cell) : cell;
  }
};

/// The exact cells in the plainest way, which the tuned kernels are checked against. They must be clear.
struct NearestPoints {
  const Point* points;
  size_t count;
  View view;
  Cell* cells;

  size_t cost() const { return view.splat.area(); }

  PR_HD void operator()(size_t thread) const {
    view.for_each_fragment(points[thread],
                           [&](Fragment f) { atomic_min(&cells[f.pixel], make_cell(f.depth, f.colour)); });
  }
};

/// The few points that stand in for a tile which is not on the GPU.
struct TilePreview {
  const Point* points;
  size_t count;
  Projection projection;
};

/// Draws hundreds of previews at once, since a launch for each would take longer than their points do.
struct DrawPreviews {
  size_t count;
  const TilePreview* previews;
  /// The threads for each preview.
  size_t longest;
  Cell* cells;

  PR_HD void operator()(size_t thread) const {
    const TilePreview& preview = previews[thread / longest];
    if (thread % longest >= preview.count) return;
    NearestPoints{preview.points, preview.count, {preview.projection, {}, preview.projection.rect}, cells}(
        thread % longest);
  }
};

}  // namespace pixelrace
